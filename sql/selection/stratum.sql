-- A number for each combination of some codes, where there could be too many to pack them.
-- Inputs: given (the codes)
dense_rank() over (order by $given)
