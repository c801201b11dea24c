-- The bucket of each order line. All lines of an order share one.
-- A bucket that is dealt again gets another $salt, so that its orders part.
SELECT (hash(xor(hash(key), $salt::UBIGINT)) % $buckets)::UTINYINT AS bucket
FROM lines
