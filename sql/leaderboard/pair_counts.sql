-- How often each two labels met, and how those games ended for a, the label with the lower number.
-- games(left_label, right_label, outcome, weight): outcome is 1 if the left label won, -1 if the
-- right one did, and 0 for a tie.
WITH oriented AS (
    SELECT least(left_label, right_label) AS a,
           greatest(left_label, right_label) AS b,
           if(left_label < right_label, outcome, -outcome) AS outcome,
           weight
    FROM games
)
SELECT a, b,
       sum(if(outcome > 0, weight, 0))::BIGINT AS wins,
       sum(if(outcome = 0, weight, 0))::BIGINT AS ties,
       sum(if(outcome < 0, weight, 0))::BIGINT AS losses
FROM oriented
GROUP BY a, b
ORDER BY a, b
