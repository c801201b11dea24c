-- The name that each item has on most of its lines, in the order of the items' ids. Of two that are
-- as common, the first in the alphabet wins. An item without one is called by its code.
WITH tallied AS (
    SELECT id, label, sum(times) AS times
    FROM names
    WHERE label IS NOT NULL
    GROUP BY ALL
)
SELECT coalesce(first(label ORDER BY times DESC, label), any_value(name)) AS label
FROM items
LEFT JOIN tallied USING (id)
GROUP BY id
ORDER BY id
