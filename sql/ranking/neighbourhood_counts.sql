-- For each query and pair of labels a < b: the neighbours that compare them, and those that prefer a.
-- The row of a query in which a and b are null counts all of its neighbours.
-- `square` is a point's squared length. Two points of zeros are at distance 0.
WITH neighbours AS (
    SELECT queries.query, instances.instance, instances.weight
    FROM queries
    JOIN instances ON queries.reach >= CASE $metric
        WHEN 'euclidean' THEN list_distance(queries.point, instances.point)
        WHEN 'manhattan' THEN list_sum([abs(x[1] - x[2]) FOR x IN list_zip(queries.point, instances.point)])
        WHEN 'chebyshev' THEN list_max([abs(x[1] - x[2]) FOR x IN list_zip(queries.point, instances.point)])
        WHEN 'tanimoto' THEN round(1 - coalesce(
            list_dot_product(queries.point, instances.point)
            / nullif(queries.square + instances.square - list_dot_product(queries.point, instances.point), 0),
            1
        ), 12)
        WHEN 'cosine' THEN round(1 - coalesce(
            list_dot_product(queries.point, instances.point) / nullif(sqrt(queries.square * instances.square), 0),
            (queries.square = instances.square)::DOUBLE
        ), 12)
    END
)
SELECT
    query,
    least(winner, loser) AS a,
    greatest(winner, loser) AS b,
    sum(CASE WHEN winner < loser THEN weight ELSE 0 END)::BIGINT AS wins,
    sum(weight)::BIGINT AS total
FROM neighbours
JOIN preferences USING (instance)
GROUP BY ALL
UNION ALL
SELECT query, NULL, NULL, 0, sum(weight)::BIGINT
FROM neighbours
GROUP BY query
