-- An amount, moved to its class's place in a word.
-- Inputs: amount, label, in_a_word (counts), bits (of each count)
$amount * cast(cast(1 as bigint) << ($label % $in_a_word * $bits) as double)
