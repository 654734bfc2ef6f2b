-- How many threads may work on one query.
select current_setting('threads')
