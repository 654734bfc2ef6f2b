-- Pearson's test of a feature against the class, within each combination of the features that are
-- already chosen. The strata's statistics add up, and so do their degrees of freedom.
-- The stratum, code and class are packed into one number, which DuckDB can count into an array.
-- Inputs: rows (stratum, label, weight, codes without NULLs), code, codes and classes (how many
--     there are), strata (from strata.sql), correction (1 takes n - 1 for n, lest tiny strata look
--     telling)
-- Output: statistic, df
with cells as (
    select cell // $classes as line, cell % $classes as label, total
    from (
        select cell, sum(weight) as total
        from (
            select (stratum * $codes + $code) * $classes + label as cell, weight
            from $rows as source
        ) as packed
        group by cell
    ) as counted
),

crosstab_lines as (
    select
        line // $codes as stratum,
        sum(total * (total / of_class)) / sum(total) as fit,
        max(n) as n,
        max(labels) as labels
    from cells
    inner join $strata as strata on slot = line // $codes * $classes + label
    group by line
),

crosstabs as (
    select
        (max(n) - $correction) * (sum(fit) - 1) as statistic,
        (count(*) - 1) * (max(labels) - 1) as df
    from crosstab_lines
    group by stratum
)

select
    coalesce(sum(statistic) filter (where df > 0), 0) as statistic,
    coalesce(sum(df), 0) as df
from crosstabs
