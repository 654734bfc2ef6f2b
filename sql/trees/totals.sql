-- Rows and sums by some keys, such as the node.
-- Inputs: rows, keys, count and moments (m0, ...) over rows, sums (s0, ... over those)
-- Output: the keys, n, s0, s1, ...
select
    $keys,
    sum(n) as n,
    $sums
from (
    select $keys, label, $count as n, $moments
    from $rows as source
    group by $keys, label
) as cells
group by $keys
