-- Merge the cases that agree in class, prediction and scores.
-- Inputs: cases, columns (all but weight and n)
-- Output: the columns, weight, n
select $columns, sum(weight) as weight, sum(n) as n
from $cases as cases
group by $columns
