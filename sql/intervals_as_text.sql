-- A column of INTERVAL, or of lists or records that hold one, as SQL would print it.
SELECT span::VARCHAR AS span
FROM intervals
