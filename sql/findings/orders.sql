-- The orders that hold all of $items, with what those items' lines are worth in each.
-- orders(order_id, items, attribute_0, ..., count, value), lines(order_id, item, value).
WITH holding AS (
    SELECT order_id, sum(value) AS worth
    FROM lines
    WHERE list_contains($items, item)
    GROUP BY order_id
    HAVING count(*) = len($items)
)
SELECT orders.* EXCLUDE (items, count, value), worth AS value, orders.value AS order_value
FROM orders JOIN holding USING (order_id)
ORDER BY length(order_id), order_id
