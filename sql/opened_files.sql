-- The files that this database has opened since its FileSystem log was turned on.
-- A message only looks like JSON: the quotes and backslashes of its path are not escaped.
SELECT DISTINCT regexp_extract(message, '(?s)"path":"(.*)","op":"OPEN"}$', 1) AS path
FROM duckdb_logs
WHERE type = 'FileSystem' AND ends_with(message, '"op":"OPEN"}')
