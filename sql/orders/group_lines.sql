-- One row for each order: the numbers of its lines, and both ends of each column that describes the
-- whole order. Where the ends differ, that column has more than one value. Empty cells take no part.
SELECT
    key,
    list(line) AS lines,
    min(COLUMNS('^(line|order_.*)$')) AS "least_\0",
    max(COLUMNS('^(line|order_.*)$')) AS "most_\0"
FROM lines
GROUP BY key
