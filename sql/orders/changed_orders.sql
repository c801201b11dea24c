-- How many of the orders that come again differ from the stored ones, and one of them.
-- Values are compared to seven digits, as a sum depends a little on the order of its terms.
WITH changed AS (
    SELECT order_id
    FROM (
        SELECT * REPLACE (value::FLOAT AS value) FROM new_orders
        EXCEPT
        SELECT * REPLACE (value::FLOAT AS value) FROM orders
    )
    UNION
    SELECT order_id
    FROM new_lines
    ANTI JOIN lines USING (order_id, line, item)
)
SELECT count(*), min(order_id)
FROM changed
