-- The pairs of non-empty sequences in which one is a proper prefix of the other.
WITH cuts AS (
    SELECT node, items, unnest(range(1, len(items))) AS length FROM nodes
)
SELECT short.node AS below, cuts.node AS above
FROM cuts
JOIN nodes AS short ON short.items = cuts.items[1:cuts.length]
WHERE cuts.length IN (SELECT len(items) FROM nodes)
LIMIT $most
