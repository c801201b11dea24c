-- Möbius inversion on an itemset's subsets, which are bit masks. A cell counts the baskets that hold
-- exactly its items, whatever they hold beyond the itemset.
SELECT
    cell.candidate,
    cell.subset AS cell,
    sum(CASE WHEN bit_count(xor(wider.subset, cell.subset)) % 2 = 0 THEN 1 ELSE -1 END
        * wider.count)::BIGINT AS count
FROM supports AS cell
JOIN supports AS wider USING (candidate)
WHERE wider.subset & cell.subset = cell.subset
GROUP BY ALL
