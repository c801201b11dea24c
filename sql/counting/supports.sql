-- For each candidate itemset and each class of basket, the baskets that hold all of its items.
WITH held AS (
    SELECT candidate, basket, any_value(class) AS class, any_value(count) AS count
    FROM (SELECT candidate, len(items) AS size, unnest(items) AS item FROM candidates)
    JOIN (SELECT basket, class, count, unnest(items) AS item FROM baskets) USING (item)
    GROUP BY candidate, basket, size
    HAVING count(*) = size
)
SELECT candidate, class, sum(count)::BIGINT AS count
FROM held
GROUP BY candidate, class
