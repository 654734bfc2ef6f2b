-- Each cell of each sequence, with the sums up to it (left) and of its whole sequence (total).
-- Inputs: counts (crosstabs), sequences, sums, running_sums, left (from those), left_n, totals,
--   total_weight
-- Output: node, feature, ordering, code, n, the sums, left_n, left0, ..., total_n, total_weight,
--   total0, ...
select *, $left_n as left_n
from (
    select *, $left
    from (
        select node, feature, ordering, code, n, $sums, $running_sums
        from $sequences as sequences
        window so_far as (
            partition by node, feature, ordering order by place, code rows unbounded preceding
        )
    ) as packed
) as running
inner join (
    select node, feature, sum(n) as total_n, $total_weight as total_weight, $totals
    from $counts as counts
    group by node, feature
) as totals using (node, feature)
