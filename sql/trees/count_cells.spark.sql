-- count_cells.sql with the codes stacked in one column. Spark hashes every column of every grouping
-- set, so its work would grow with the square of the features. One packed key also hashes faster.
-- Inputs: rows, first and last (nodes), aggregates, features (at most 64), codes (one for each)
-- Output: node, feature, code (NULL for missing), label, the aggregates
select
    cast(shiftright(packed, 32) as int) as node,
    get(array($features), cast(packed & 63 as int)) as feature,
    cast(stacked_code as double) as code,
    shiftright(cast(packed & 4294967295 as int), 6) - 1 as label,
    $aggregates
from (
    -- A label can be -1, for rows that a split leaves undecided.
    select *, cast(node as bigint) * 4294967296 + (cast(label as int) + 1) * 64 + place as packed
    from (
        select *, posexplode(array($codes)) as (place, stacked_code)
        from $rows as source
        where node between $first and $last
    ) as stacked
) as level_rows
group by packed, stacked_code
