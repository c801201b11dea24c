-- The itemsets of a stored log of order lines: each basket once for each combination of its kept
-- columns.
WITH baskets AS (
    SELECT order_id, list(items.id ORDER BY line) AS ids
    FROM lines
    JOIN items ON items.name = lines.item
    GROUP BY order_id
)
SELECT
    coalesce(baskets.ids, []),
    orders.* EXCLUDE (order_id, size, count, value),
    sum(orders.count)::BIGINT
FROM orders
LEFT JOIN baskets USING (order_id)
GROUP BY ALL
HAVING sum(orders.count) > 0
