-- Counted cells with the classes side by side.
-- Inputs: cells (from count_cells), words (one class_sum for each)
-- Output: node, feature, code, the words
select node, feature, code, $words
from $cells as cells
group by node, feature, code
