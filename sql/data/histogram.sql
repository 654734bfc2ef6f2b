-- The occupied cells of one column's grid. The remainder changes no cell, but it tells DuckDB their
-- range, so that it counts into a short array.
-- Inputs: index (the column's number), rows (value, frequency, mark: a whole number), cell, cells
-- Output: feature, cell, n, low, high (the cell's lowest and highest value), marks (their sum)
select *
from (
    select
        $index as feature,
        cell,
        sum(frequency) as n,
        min(value) as low,
        max(value) as high,
        sum(frequency * mark) as marks
    from (select $cell % $cells as cell, * from $rows as source) as celled
    group by cell
) as cells
-- A test of the cell alone would be pushed down to the rows, and work out every cell twice.
where cell + n is not null
