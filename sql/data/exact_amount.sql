-- A row's weight times its frequency, in steps so small that all rows add up without rounding.
-- Inputs: weight, frequency, scale (steps in a weight of 1; a power of two)
$frequency * greatest(floor($weight * $scale + 0.5), 1) / $scale
