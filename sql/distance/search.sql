-- Each row's nearest reference points, without ever holding or sorting all pairs.
-- A sample of the points, dealt into groups, gives a bound: the nearest of each group is a
-- different point, so k points lie within the k-th of those. Only pairs within it are kept. They
-- are found from as few columns as can be, and then joined to the others.
-- Points as near as the k-th all count, so no order has to settle a tie.
-- Distances are sums of powers here, as the root would not change their order.
-- Inputs: rows, query (their coordinates, named as places), places, reference (the stored points),
--   coordinates (a point's, from its values), distance, is_within (true at least where distance <=
--   bound), screened_query and screened_point (all columns, and what is_within reads), stride,
--   groups, k, slack (1 plus the share by which equal distances may differ), apart (what to group
--   pairs by), tallies (sums over a group of pairs), answer (a query of sqlclass_neighbours, with
--   answer_id), answers (its other columns), same_place (pairs a row with its query)
-- Output: the columns of rows, then answers, in the order of rows
with sqlclass_rows as (
    select
        source.*,
        count(*) over (rows between unbounded preceding and current row) as sqlclass_step_row
    from $rows as source
),
sqlclass_queries as (
    select
        row_number() over (order by $places) as query_id,
        $places
    from (select distinct $query from sqlclass_rows) as different
),
sqlclass_points as (
    select $screened_point
    from (
        select point_id, outcome, cases, amount, $coordinates
        from $reference as stored_points
    ) as placed
),
sqlclass_probed as (
    select query_id, min($distance) as nearest
    from sqlclass_queries
    cross join (
        select *, (point_id % ($stride * $groups)) as probe_group
        from sqlclass_points
        where point_id % $stride = 0
    ) as probes
    group by query_id, probe_group
),
sqlclass_bounds as (
    select query_id as bound_id, max(nearest) * $slack as bound
    from (
        select
            query_id,
            nearest,
            row_number() over (partition by query_id order by nearest) as probe_rank
        from sqlclass_probed
    ) as probed
    where probe_rank <= $k
    group by query_id
),
sqlclass_candidates as (
    select $apart, sum(cases) as tied_cases, $tallies
    from (
        select query_id, point_id, outcome, cases, amount, $distance as distance
        from (
            select query_id as near_query, point_id as near_point
            from (
                select $screened_query
                from sqlclass_queries
                inner join sqlclass_bounds on query_id = bound_id
            ) as bounded
            cross join sqlclass_points
            where $is_within
        ) as near
        inner join sqlclass_queries on query_id = near_query
        inner join sqlclass_points on point_id = near_point
    ) as pairs
    group by $apart
),
sqlclass_neighbours as (
    select *
    from (
        select
            *,
            min(distance) over (partition by query_id) as least_distance,
            max(case when nearer_cases < $k then distance end) over (partition by query_id) as radius
        from (
            select
                *,
                sum(tied_cases) over (
                    partition by query_id
                    order by distance
                    rows between unbounded preceding and current row
                ) - tied_cases as nearer_cases
            from sqlclass_candidates
        ) as counted
    ) as measured
    where distance <= radius * $slack
)
select sqlclass_rows.*, $answers
from sqlclass_rows
inner join (
    select *
    from sqlclass_queries
    inner join $answer as answer on query_id = answer_id
) as answered on $same_place
order by sqlclass_step_row
