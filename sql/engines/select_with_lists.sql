-- Expressions over a relation that can also read constant lists.
-- Inputs: columns, rows, lists (one row)
-- Output: the columns
select $columns
from $rows as source
cross join $lists as lists
