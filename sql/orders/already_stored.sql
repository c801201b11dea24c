-- The new orders whose ids a stored log already has.
SELECT position
FROM new_ids
SEMI JOIN orders USING (order_id)
