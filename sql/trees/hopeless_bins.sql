-- Crosstabs without the hopeful bins, which give way to exact cells. Each other bin stands at its
-- lowest value.
-- Inputs: counts, hopeful, lists, lowest (of a code), sums
-- Output: node, feature, code, n, the sums
select node, feature, $lowest as code, n, $sums
from $counts as counts
anti join $hopeful as hopeful on node = of_node and feature = of_feature and code = of_block
cross join $lists as lists
