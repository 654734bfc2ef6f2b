-- A random-looking number from 0 to below 2^62 that depends only on the values and the seed.
-- The outer hash is needed: without it, two seeds give draws that agree in their low bits.
-- As arguments of one function, the values would have to share a collation; in a row they need not.
-- Inputs: identity (one or more values), seed
cast(hash(hash(row($identity), cast($seed as bigint))) >> 2 as bigint)
