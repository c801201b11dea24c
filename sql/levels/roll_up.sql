-- A batch of baskets at a wider level: a basket holds a node if it holds an item beneath it.
-- lines(basket, item, value), nodes(item, node).
SELECT basket, node, round(sum(value), 9) AS value
FROM lines
JOIN nodes USING (item)
GROUP BY basket, node
ORDER BY basket, node
