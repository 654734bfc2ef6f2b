-- The memory limit in bytes.
select coalesce(try(parse_formatted_bytes(current_setting('memory_limit'))), 1e18)
