-- The distinct baskets of each customer and day, a customer at a time and the latest first.
-- The order is total, so that a model does not depend on the order of the source's rows.
SELECT customer, day, items, sum(count)::BIGINT AS count
FROM baskets
WHERE len(items) > 0 AND count > 0
GROUP BY ALL
ORDER BY customer NULLS LAST, day DESC NULLS LAST, items
