-- How often customers come back. A customer has a history at each level, and '' is anonymous.
-- In a test a history weighs about the root of its length, which gives the effective number.
WITH at_places AS (
    SELECT customer, level, sum(count) AS baskets FROM visits GROUP BY customer, level, place
), histories AS (
    SELECT
        sum(baskets) AS length,
        max(baskets) AS at_usual_place,
        customer <> '' AND sum(baskets) > 1 AS comes_back
    FROM at_places
    GROUP BY customer, level
)
SELECT
    count(*) FILTER (comes_back) AS "returning",
    coalesce(round(pow(sum(sqrt(length)) FILTER (comes_back), 2) / sum(length) FILTER (comes_back), 3), 0)
        AS effective,
    coalesce(sum(length) FILTER (NOT comes_back), 0)::BIGINT AS one_offs,
    coalesce(sum(length - at_usual_place) FILTER (comes_back), 0)::BIGINT AS away
FROM histories
