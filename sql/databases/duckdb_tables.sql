-- The tables of the DuckDB file in use, the largest first, and then its views.
SELECT nullif(schema_name, 'main') AS schema, name, kind
FROM (
    SELECT database_name, schema_name, table_name AS name, 'table' AS kind, estimated_size AS size
    FROM duckdb_tables()
    UNION ALL
    SELECT database_name, schema_name, view_name, 'view', -1
    FROM duckdb_views()
    WHERE NOT internal
)
WHERE database_name = current_database()
ORDER BY size DESC, schema_name, name
