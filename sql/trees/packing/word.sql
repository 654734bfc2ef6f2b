-- The word that has a class's count.
-- Inputs: label, in_a_word (counts)
$label // $in_a_word
