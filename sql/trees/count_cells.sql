-- One pass over the rows that counts every node of a level against several features.
-- The slot is the node's place in the level. The remainder changes none, but it tells DuckDB their
-- range, so that it counts into an array.
-- Inputs: rows, first and last (nodes), slot, slots (how many), label (the column, or a constant),
--   aggregates, sets (the slot, perhaps the label, and one code, for each feature),
--   feature and code (read from the set)
-- Output: node, feature, code (NULL for missing), label, the aggregates
select
    cast(slot as integer) + $first as node,
    $feature as feature,
    $code as code,
    $label as label,
    $aggregates
from (
    select *, $slot % $slots as slot
    from $rows as source
    where node between $first and $last
) as level_rows
group by grouping sets ($sets)
