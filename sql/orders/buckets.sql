-- The bucket of each order line. All lines of an order share one. $mask is the buckets' number less
-- one. Each deal reads another byte of the hash, so that a bucket which is dealt again falls apart.
-- The key is hashed twice, or a bucket's keys would collide in DuckDB's own hash table.
SELECT ((hash(hash(key)) >> $shift::UBIGINT) & $mask::UBIGINT)::UTINYINT AS bucket
FROM lines
