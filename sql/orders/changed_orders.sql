-- How many of the orders that come again differ from the stored ones, and one of them.
-- A line's value may be a sum, whose twelfth digit depends on the order of its terms.
WITH changed AS (
    SELECT order_id
    FROM (SELECT * EXCLUDE (value) FROM new_orders EXCEPT SELECT * EXCLUDE (value) FROM orders)
    UNION
    SELECT order_id
    FROM new_lines AS again
    LEFT JOIN lines AS stored USING (order_id, line)
    WHERE again.item IS DISTINCT FROM stored.item
        OR (again.value IS NULL) != (stored.value IS NULL)
        OR (again.value != stored.value AND abs(again.value - stored.value) > 2e-11 * abs(stored.value))
)
SELECT count(*), min(order_id)
FROM changed
