-- For each column, the share of the repeated keys under which it has only one value.
-- `sample` has `key`, and the columns as codes: c0, c1, … An empty cell contradicts nothing.
WITH repeated AS (
    SELECT min(COLUMNS('^c')) = max(COLUMNS('^c')) AS "\0"
    FROM sample
    WHERE key >= 0
    GROUP BY key
    HAVING count(*) > 1
)
SELECT coalesce(avg(COLUMNS('^c')::INTEGER), 1)
FROM repeated
