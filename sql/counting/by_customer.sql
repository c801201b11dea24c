-- Each customer's baskets side by side, and among them those of like attributes and size.
-- The customer is attribute_0. A basket without one is its customer's only basket, and is left out.
SELECT *
FROM itemsets
WHERE attribute_0 <> '' AND count > 0
ORDER BY COLUMNS('attribute_.*'), len(items)
