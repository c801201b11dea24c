-- θ(x) = Σ μ(s, x) ln p(s) over s ≤ x. A node without mass makes it infinite, and two of opposite
-- signs leave it undefined. The sum has a fixed order, so that threads cannot change its last digit.
WITH logs AS (
    SELECT node, CASE WHEN mass > 0 THEN ln(mass / sum(mass) OVER ()) ELSE '-inf'::DOUBLE END AS log_p
    FROM nodes
)
SELECT mobius.above AS node, sum(mobius.mu * logs.log_p ORDER BY mobius.below) AS theta
FROM mobius
JOIN logs ON logs.node = mobius.below
GROUP BY mobius.above
ORDER BY mobius.above
