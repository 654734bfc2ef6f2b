-- A value's cell in a grid whose cells widen from the lowest value upwards. Square roots are
-- rounded the same way by every engine, as logarithms are not.
-- Inputs: value, low, scale (the square of the last cell, for each unit of the range)
try_cast(floor(sqrt(abs($value - $low) * $scale)) as usmallint)
