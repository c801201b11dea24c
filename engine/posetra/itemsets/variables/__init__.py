"""``variables``: which columns of a table are related, and which directly."""
