-- What a product table says of each item, in the order of their ids. Where its rows disagree,
-- the commonest text wins, and then the first in the alphabet.
WITH tallied AS (
    SELECT name, detail, count(*) AS times
    FROM products
    WHERE detail IS NOT NULL
    GROUP BY ALL
)
SELECT first(detail ORDER BY times DESC, detail) AS detail, count(detail) AS versions
FROM items
LEFT JOIN tallied USING (name)
GROUP BY id
ORDER BY id
