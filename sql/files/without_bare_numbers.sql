-- A text, unless it is only a number. As a duration that has no unit, and DuckDB would guess seconds.
-- Inputs: text
case when try_cast($text as double) is null then $text end
