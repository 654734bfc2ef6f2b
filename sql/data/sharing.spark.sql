-- As sharing.sql. Spark has no word for it, and reads the rows again for each query.
-- Inputs: name, rows, queries
-- Output: that of the queries
with $name as $rows
select * from $queries as queries
