-- How many rows have a value.
-- Inputs: value, frequency
coalesce(sum(case when $value is not null then $frequency end), 0)
