-- Queries that all read the same rows. DuckDB works out only the columns that they need, and hands
-- each chunk to all of them, so nothing is stored.
-- Inputs: name (by which the queries read the rows), rows, queries (their union)
-- Output: that of the queries
with $name as materialized $rows
select * from $queries as queries
