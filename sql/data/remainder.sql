-- What exact_sum rounds off a term, magnified so that it can be summed in the same way.
-- Inputs: term, magnifier
($term - floor($term + 0.5)) * $magnifier
