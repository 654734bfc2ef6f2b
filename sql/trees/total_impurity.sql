-- The impurity of a group of rows, times its weight. A group without rows has a NULL weight.
-- Inputs: weight, impurity
coalesce($weight * $impurity, 0)
