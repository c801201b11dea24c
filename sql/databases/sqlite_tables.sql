-- In SQLite's dialect: the user's own tables and views.
SELECT name, type
FROM sqlite_master
WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' AND sql NOT LIKE 'CREATE VIRTUAL %'
ORDER BY name
