-- As count_cells, for few rows. There, setting up a grouping set for each feature would cost more
-- than the counting, so the features are stacked into one.
-- Inputs: rows, first and last (nodes), amounts, codes (a list), features
--   (place, feature), code (the list's element at that place), aggregates
-- Output: node, feature, code (NULL for missing), label, the aggregates
select node, feature, code, label, $aggregates
from (
    select node, feature, $code as code, label, $amounts
    from (
        select node, label, $amounts, $codes as codes
        from $rows as source
        where node between $first and $last
    ) as listed
    cross join $features as features
) as stacked
group by node, feature, code, label
