-- The table of each set of columns in each stratum, over the rows that have all of its columns.
--   rows(codes, stratum, count): codes lists each column's level, or its number of levels for a gap.
--   sets(set, a, b, c, levels_a, levels_b, levels_c): columns by position from 1. A pair has no c.
WITH levels AS (
    SELECT set, stratum, count, levels_a, levels_b, levels_c,
           codes[a] AS level_a, codes[b] AS level_b, coalesce(codes[c], 0) AS level_c
    FROM rows CROSS JOIN sets
)
SELECT set,
       ((stratum * levels_a + level_a) * levels_b + level_b) * levels_c + level_c AS cell,
       sum(count)::BIGINT AS count
FROM levels
WHERE level_a < levels_a AND level_b < levels_b AND level_c < levels_c
GROUP BY ALL
