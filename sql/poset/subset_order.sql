-- The pairs of non-empty nodes in which one is a proper subset of the other.
-- A superset must hold the subset's rarest item and every bit of its signature, so only those nodes
-- are compared item by item.
WITH members AS (
    SELECT node, unnest(items) AS item FROM nodes
),
outlines AS (
    SELECT node, arg_min(item, holders) AS rarest, bit_or(1::BIGINT << (item % 62)) AS signature
    FROM members
    JOIN (SELECT item, count(*) AS holders FROM members GROUP BY item) USING (item)
    GROUP BY node
),
likely AS MATERIALIZED (
    SELECT small.node AS below, large.node AS above
    FROM outlines AS small
    JOIN members ON members.item = small.rarest
    JOIN outlines AS large ON large.node = members.node
    WHERE small.node != large.node AND small.signature & large.signature = small.signature
)
SELECT below, above
FROM likely
JOIN nodes AS small ON small.node = below
JOIN nodes AS large ON large.node = above
WHERE list_has_all(large.items, small.items)
LIMIT $most
