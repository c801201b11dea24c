-- The customers who have two baskets or more. The empty text is anonymous.
SELECT customer FROM visits WHERE customer <> '' GROUP BY customer HAVING sum(count) > 1
