-- The features that have a hopeful bin at any node.
-- Inputs: hopeful
-- Output: of_feature
select distinct of_feature
from $hopeful as hopeful
where of_block is not null
