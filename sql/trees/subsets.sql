-- Orders of categories for three or more classes. Where a node has few categories, the orders are
-- given, and every way to part the categories is a cut of one of them. Where it has many, there is
-- one order for each of its largest classes, by that class's share.
-- Inputs: cells (crosstabs), sums, most (categories), classes (of_node, label), share,
--   orders (of_categories, number, places: four bits for each category)
-- Output: node, feature, ordering, place, code, n, the sums
with numbered as (
    select
        *,
        cast(row_number() over (partition by node, feature order by code) - 1 as integer) as rank,
        cast(count(*) over (partition by node, feature) as integer) as categories
    from $cells as cells
)

select
    node,
    feature,
    number as ordering,
    cast((cast(places as bigint) >> (4 * rank)) & 15 as double) as place,
    code,
    n,
    $sums
from numbered
inner join $orders as orders on categories = of_categories
union all
select node, feature, label as ordering, $share as place, code, n, $sums
from numbered
inner join $classes as classes on node = of_node
where categories > $most
