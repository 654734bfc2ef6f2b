-- The crosstabs of the features that may still have their node's best cut.
-- Inputs: counts, hopeful (from hopeful_blocks)
-- Output: as counts
select *
from $counts as counts
semi join $hopeful as hopeful on node = of_node and feature = of_feature
