"""Reading from the user's own database: a DuckDB or SQLite file, or a PostgreSQL server."""
