-- One feature's exact cells, in the hopeful bins only. One key joins faster than two.
-- Inputs: rows, first and last (nodes), feature, code, bin, hopeful, aggregates
-- Output: node, feature, code, label, the aggregates
select node, $feature as feature, $code as code, label, $aggregates
from $rows as source
inner join (
    select (of_node - $first) * 256 + of_block as place from $hopeful as hopeful
    where of_feature = $feature
) as wanted on (node - $first) * 256 + $bin = place
where node between $first and $last
group by node, $code, label
