-- screen.sql in single precision, with the factors as bits. It takes DuckDB half the time.
-- Inputs: product (q.p)
$product + cast(bit_count(query_bits & point_bits) as float) * cast(0.5 as float)
    >= least_product + point_size
