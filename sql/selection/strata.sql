-- The classes within each combination of the chosen features, leaving out those with one class:
-- no further feature can say anything there.
-- Inputs: rows (stratum, label, weight, frequency), classes (their number)
-- Output: slot (the stratum and class as one number), of_class (its weight), n and labels (the
--     whole stratum's rows and classes)
select slot, of_class, n, labels
from (
    select
        slot,
        of_class,
        sum(n) over (partition by slot // $classes) as n,
        count(*) over (partition by slot // $classes) as labels
    from (
        select slot, sum(weight) as of_class, sum(frequency) as n
        from (select stratum * $classes + label as slot, weight, frequency from $rows as source) as slotted
        group by slot
    ) as counted
) as strata
where labels > 1
