-- A level's crosstabs, where each parent's largest child is the parent less the other children.
-- Inputs: counted and previous (crosstabs), derivations (origin, derived, sign), first_open,
--   signed_words, occupancy (above 0 for a cell with rows)
-- Output: node, feature, code, w0, w1, ...
with counted as (
    select * from $counted as counted
),

relatives as (
    select * from counted
    union all
    select * from $previous as previous
)

select * from counted where node >= $first_open
union all
select *
from (
    select derived as node, feature, code, $signed_words
    from relatives
    inner join $derivations as derivations on node = origin
    group by derived, feature, code
) as remainders
where $occupancy > 0
