-- The files that this database has opened since its FileSystem log was turned on.
SELECT DISTINCT message ->> 'path' AS path
FROM duckdb_logs
WHERE type = 'FileSystem' AND (message ->> 'op') = 'OPEN'
