-- In PostgreSQL's dialect: the tables that the user may read, the largest first, and then the views.
SELECT
    CASE WHEN NOT pg_table_is_visible(c.oid) THEN n.nspname::text END AS schema,
    c.relname::text AS name,
    CASE WHEN c.relkind IN ('v', 'm') THEN 'view' ELSE 'table' END AS kind
FROM pg_class AS c
JOIN pg_namespace AS n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm')
    AND NOT c.relispartition
    AND n.nspname !~ '^(pg_|information_schema$)'
    AND has_schema_privilege(n.oid, 'USAGE')
    AND has_table_privilege(c.oid, 'SELECT')
-- A partitioned table has no size of its own, and is seldom small.
ORDER BY kind, c.relkind = 'p' DESC, pg_relation_size(c.oid) DESC, n.nspname, c.relname
