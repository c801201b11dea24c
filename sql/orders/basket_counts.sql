-- The distinct baskets that occur at least $min_count times: the commonest $most of them.
SELECT items, sum(count)::BIGINT AS count
FROM itemsets
GROUP BY items
HAVING sum(count) >= $min_count
ORDER BY count DESC
LIMIT $most
