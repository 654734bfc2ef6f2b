-- A word without its lower counts.
-- Inputs: word, fraction (a power of two)
cast(floor($word * $fraction) as double)
