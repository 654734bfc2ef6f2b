-- A word's lowest count.
-- Inputs: word, higher (the word without that count), unit (what 1 is worth in the next place)
$word - $higher * $unit
