-- The blocks of codes inside which a cut could still match its node's best cut between blocks.
-- A feature that is not in blocks has one row, without a block, if it has that best cut.
-- Inputs: sides, impurity (of the cut after the cell), min_side, is_in_blocks,
--   bound (below which no cut inside the cell, or at either end of it, can come), tie
-- Output: of_node, of_feature, of_block
with cuts as (
    select
        node,
        feature,
        block,
        case when left_n >= $min_side and total_n - left_n >= $min_side then after end as impurity,
        case when block is not null then inside end as bound
    from (
        select
            *,
            case when $is_in_blocks then cast(code as integer) end as block,
            $impurity as after,
            $bound as inside
        from $sides as sides
    ) as scored
),

best as (
    select node, coalesce(min(impurity), 1e300) as least_impurity
    from cuts
    group by node
)

select distinct node as of_node, feature as of_feature, block as of_block
from cuts
inner join best using (node)
where coalesce(bound, impurity) <= least_impurity + $tie
