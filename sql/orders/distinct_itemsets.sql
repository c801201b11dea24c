-- A stored log: each basket once for each combination of its attributes.
SELECT * EXCLUDE (count), sum(count)::BIGINT AS count
FROM itemsets
GROUP BY ALL
HAVING sum(count) > 0
