-- The items of a stored log and of its new orders, numbered by name.
-- The newer product table wins where it knows an item.
SELECT
    (row_number() OVER (ORDER BY name) - 1)::INTEGER AS id,
    name,
    stored.source,
    coalesce(stored.count, 0) + coalesce(new.count, 0) AS count,
    coalesce(nullif(new.label, name), stored.label, name) AS label,
    coalesce(new."group", stored."group") AS "group"
FROM stored
FULL JOIN new USING (name)
ORDER BY name
