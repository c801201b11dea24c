-- The transitive closure of a graph. An element is paired with itself only if it lies on a cycle.
WITH RECURSIVE paths (below, above) AS (
    SELECT below, above FROM edges
    UNION
    SELECT paths.below, edges.above
    FROM paths
    JOIN edges ON edges.below = paths.above
)
SELECT below, above FROM paths
LIMIT $most
