-- The baskets in each cohort and state. A state has bit i set if the basket holds item i.
SELECT
    attribute_0::BIGINT AS cohort,
    coalesce(list_sum(list_transform(items, lambda item: 1::BIGINT << item)), 0)::BIGINT AS state,
    sum(count)::BIGINT AS count
FROM itemsets
GROUP BY ALL
HAVING sum(count) > 0
ORDER BY ALL
