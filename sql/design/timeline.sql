-- The baskets of each group on each day, with the groups numbered. NaN is an unreadable time.
SELECT dense_rank() OVER (ORDER BY "group") AS "group", day::BIGINT AS day, sum(count)::BIGINT AS baskets
FROM totals
WHERE isfinite(day) AND count > 0
GROUP BY totals."group", day
