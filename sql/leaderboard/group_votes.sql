-- Each group has one vote on a pair a < b, which it shares out as its decisive games went.
-- games is as for pair_counts.sql, and unit numbers the groups.
WITH shares AS (
    SELECT least(left_label, right_label) AS a,
           greatest(left_label, right_label) AS b,
           sum(if((left_label < right_label) = (outcome > 0), weight, 0)) / sum(weight) AS share
    FROM games
    WHERE outcome <> 0
    GROUP BY a, b, unit
)
SELECT a, b, round(sum(share), 9) AS wins, count(*) AS total
FROM shares
GROUP BY a, b
