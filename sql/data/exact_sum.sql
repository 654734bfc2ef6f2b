-- One half of a sum that does not depend on the order of the rows: whole numbers add up exactly.
-- Inputs: term (scaled so that the sum stays below 2^52), frequency
sum($frequency * floor($term + 0.5))
