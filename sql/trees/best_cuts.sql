-- Score every cut of every sequence, and keep the best of each contest.
-- Ties go to no cut at all, where that is allowed (missing values then form the other branch),
-- then to the earlier feature, the earlier order and the lower cut.
-- Inputs: sides (running sums, and what is left of the totals), sums, impurity, min_side (rows),
--   may_stay_whole, is_allowed, contest (node, or node and feature), tie
-- Output: the winners' cells: node, feature, branch (0 or 1), tried (cuts), code, n, the sums
with cuts as (
    select
        node, feature, ordering, code, n, $sums, left_n,
        left_n < total_n as parts,
        left_n >= $min_side
            and (total_n - left_n >= $min_side or ($may_stay_whole and left_n = total_n))
            and $is_allowed as is_valid,
        $impurity as impurity
    from $sides as sides
),

best as (
    select $contest, min(impurity) as least_impurity, count(*) as tried
    from cuts
    where is_valid
    group by $contest
),

winners as (
    select
        node as of_node,
        tried,
        min({'parts': parts, 'feature': feature, 'ordering': ordering, 'n': left_n}) as cut
    from cuts
    inner join best using ($contest)
    where is_valid and impurity <= least_impurity + $tie
    group by $contest, tried
)

select
    node,
    feature,
    case when left_n <= winners.cut.n then 0 else 1 end as branch,
    tried,
    code,
    n,
    $sums
from cuts
inner join winners
    on node = of_node and feature = winners.cut.feature and ordering = winners.cut.ordering
