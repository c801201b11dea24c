-- For each query and pair of labels a < b: the neighbours that compare them, and those that prefer a.
-- The row of a query in which a and b are null counts all of its neighbours.
WITH neighbours AS (
    SELECT queries.query, instances.instance, instances.weight
    FROM queries
    JOIN instances ON queries.reach >= CASE $metric
        WHEN 'euclidean' THEN list_distance(queries.point, instances.point)
        WHEN 'manhattan' THEN list_sum([abs(x[1] - x[2]) FOR x IN list_zip(queries.point, instances.point)])
        WHEN 'chebyshev' THEN list_max([abs(x[1] - x[2]) FOR x IN list_zip(queries.point, instances.point)])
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
