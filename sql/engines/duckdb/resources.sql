-- What this connection has to count with.
-- Inputs: memory_limit
-- Output: bits (how many key bits DuckDB will group into a plain array), scope (where that was
--   set), memory_limit (bytes), threads, is_locked (whether settings are frozen)
select
    cast(value as integer) as bits,
    scope,
    $memory_limit as memory_limit,
    current_setting('threads') as threads,
    current_setting('lock_configuration') as is_locked
from duckdb_settings()
where name = 'perfect_ht_threshold'
