-- Whether a set holds a place. NULL for a place that is NULL.
-- Inputs: word (the part of the set that the place falls in, one bit for each), place, bits (in a word)
($word >> ($place % $bits)) & 1 = 1
