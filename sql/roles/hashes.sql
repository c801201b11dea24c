-- A hash of each row's key, or of its number where it has none. A sample takes the lowest.
SELECT CASE WHEN key IS NULL THEN hash(row) ELSE hash(key) END AS hash
FROM keys
