-- What the lines of each itemset are worth, in the baskets that hold all of it.
-- steps(step, parent, item, continues): an itemset is its parent with one more item; -1 is empty.
-- lines(basket, item, value): one row for each basket and item.
WITH RECURSIVE held AS (
    SELECT step, continues, basket, value
    FROM steps JOIN lines USING (item)
    WHERE parent = -1
    UNION ALL
    SELECT steps.step, steps.continues, basket, held.value + lines.value
    FROM held
    JOIN lines USING (basket)
    JOIN steps ON steps.parent = held.step AND steps.item = lines.item
    WHERE held.continues
)
SELECT step, sum(value) AS value
FROM held
GROUP BY step
