-- Crosstabs in which some features' neighbouring codes are joined into blocks.
-- Inputs: counts, is_in_blocks, size (codes in a block), weight, sums, impurity (total_impurity)
-- Output: node, feature, code (the block), n, the sums, within (the total impurity of its cells)
select node, feature, block as code, sum(n) as n, $sums, sum($impurity) as within
from (
    select
        *,
        case when $is_in_blocks then cast(floor(code / $size) as double) else code end as block,
        nullif($weight, 0) as weight
    from $counts as counts
) as cells
group by node, feature, block
