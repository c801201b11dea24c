-- The distinct values and the empty cells of each column of a table, from those of its batches.
SELECT position, count(DISTINCT value) AS "distinct", sum(empty)::BIGINT AS missing
FROM cells
GROUP BY position
