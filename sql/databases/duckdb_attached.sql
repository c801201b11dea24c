-- The name that DuckDB gave to the one file that is attached.
SELECT database_name
FROM duckdb_databases()
WHERE readonly
