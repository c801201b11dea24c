-- One row for each order: its lines, and both ends of each column that describes the whole order.
-- Where the ends differ, that column has more than one value. Empty cells take no part.
SELECT
    key,
    list(struct_pack(*COLUMNS('^line_'))) AS lines,
    min(COLUMNS('^order_.*')) AS "least_\0",
    max(COLUMNS('^order_.*')) AS "most_\0"
FROM lines
GROUP BY key
