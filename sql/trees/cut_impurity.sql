-- The impurity of two sides together.
-- Inputs: left and right (each side's total_impurity)
($left + $right) / total_weight
