-- Rows with the sums of further groups, such as the right side of a cut, and the groups' weights.
-- Inputs: rows, sums, weights (which may read those sums)
-- Output: all of these
select *, $weights
from (select *, $sums from $rows as source) as summed
