-- η(x) = Σ p(s) over s ≥ x. The relation is strict, so a node's own mass is added to it.
SELECT node, sum(mass) / (SELECT sum(mass) FROM nodes) AS eta
FROM (
    SELECT node, mass FROM nodes
    UNION ALL
    SELECT relation.below, nodes.mass FROM relation JOIN nodes ON nodes.node = relation.above
)
GROUP BY node
ORDER BY node
