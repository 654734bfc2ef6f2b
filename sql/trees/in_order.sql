-- Cells in the order of their codes, with missing values last; or, for categories, in the order of
-- one class's share in them. There, missing is one more category.
-- Inputs: cells (crosstabs), sums, is_by_share, share
-- Output: node, feature, ordering, place, code, n, the sums
select
    node,
    feature,
    0 as ordering,
    case when $is_by_share then $share else code end as place,
    code,
    n,
    $sums
from $cells as cells
