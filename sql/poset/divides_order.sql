-- The pairs of positive integers in which one is a proper divisor of the other.
SELECT small.node AS below, large.node AS above
FROM nodes AS small
JOIN nodes AS large ON small.value <= large.value // 2
WHERE large.value % small.value = 0
LIMIT $most
