-- A value's cell in one evenly divided piece of a grid. Each step is rounded the same way by
-- every engine, and none can reverse the order of two values.
-- Inputs: value, low, scale (cells per unit), first (the piece's first cell)
try_cast(floor(($value - $low) * $scale) + $first as usmallint)
