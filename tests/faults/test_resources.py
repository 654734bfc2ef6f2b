"""A full disk, a memory limit and an error half way."""

import itertools
from pathlib import Path

import duckdb
import pytest

import sqlclass as sc
from sqlclass.cli import main
from tests.faults.support import (
    COMMAND_LINE,
    PATIENCE,
    TREE,
    child,
    contents,
    drafts,
    output_of,
    posix_only,
    state,
)

FAILS_LATE = "case when x = 15000 then error('half way') else true end"


@posix_only
def test_a_full_disk(shop):
    before = contents()
    code = """
    db, model = sc.connect("shop.duckdb"), sc.load("model.json")
    scored = model.predict(db.table("t"))
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))
    for attempt in (
        lambda: model.save("model.json"),
        lambda: scored.write("out.csv", replace=True),
        lambda: scored.write("out.parquet"),
        lambda: scored.write("out.json"),
        lambda: scored.create_table("scored"),
        scored.add_to_table,
        lambda: sc.connect("new.duckdb", create=True),
    ):
        try:
            attempt()
        except sc.SqlclassError as error:
            print(repr(str(error)))
    print(db.table("t").count())
    db.close()
    """
    *messages, count = output_of(code)
    assert ["File too large" in message for message in messages] == [True] * 7
    assert '"out.csv"' in messages[1]
    assert "Free some disk space" in messages[1]
    assert (count, contents(), drafts()) == ("20000", before, [])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["predict model.json shop.duckdb", "show model.json"])
def test_a_full_standard_output(shop, command):
    with open("/dev/full", "w") as full, child(COMMAND_LINE, *command.split(), stdout=full) as run:
        _, errors = run.communicate(timeout=PATIENCE)
    assert (run.returncode, errors) == (1, "sqlclass: error: No space left on device.\n")


def test_too_little_memory_says_what_to_do(shop, capsys):
    greedy = "x < (select len(list(hash(i))) from range(20000000) r(i))"
    with sc.connect("shop.duckdb", memory_limit="40MB") as db:
        before = state(db.engine.connection)
        with pytest.raises(sc.SqlclassError, match=r"38.1 MiB.*more memory, as with memory_limit="):
            TREE.fit(db.table("t", target="y").where(greedy))
        assert state(db.engine.connection) == before
        assert TREE.fit(db.table("t", target="y")).depth == 1
    limited = ["--where", greedy, "--memory-limit", "40MB"]
    assert main(["predict", "model.json", "shop.duckdb", *limited]) == 1
    assert "as with --memory-limit 8GB" in capsys.readouterr().err


@pytest.mark.parametrize("limit", ["lots", "10", 10, "-1GB", "1GB'; select 1"])
def test_a_memory_limit_is_a_size(limit):
    with pytest.raises(sc.SqlclassError, match="must be a size such as"):
        sc.connect(memory_limit=limit)


def test_the_memory_of_the_callers_connection_is_theirs(connection):
    with pytest.raises(sc.SqlclassError, match="set it yourself"):
        sc.connect(connection, memory_limit="1GB")


def test_a_large_fit_gives_the_memory_limit_back(tmp_path):
    with duckdb.connect(tmp_path / "big.duckdb") as connection:
        connection.execute("create table t as select x, x > 99 as y from range(1100000) r(x)")
    with sc.connect(tmp_path / "big.duckdb", memory_limit="30GB") as db:
        before = state(db.engine.connection)
        with db.trace() as statements:
            sc.CART(max_depth=1, prune=None).fit(db.table("t", target="y"))
        assert any(sql.lower().startswith("set memory_limit") for sql in statements)
        assert state(db.engine.connection) == before


def test_a_fit_needs_no_setting_changed(connection, data, model):
    connection.execute("set lock_configuration = true")
    assert TREE.fit(data).to_sql() == model.to_sql()


def test_an_error_half_way_through_the_rows(shop, model):
    before = contents()
    with sc.connect("shop.duckdb") as db:
        failing = db.table("t", target="y").where(FAILS_LATE)
        scored, settings = model.predict(failing), state(db.engine.connection)
        for attempt in (
            lambda: TREE.fit(failing),
            lambda: scored.write("out.csv", replace=True),
            lambda: scored.create_table("t", replace=True),
            scored.add_to_table,
        ):
            with pytest.raises(sc.SqlclassError, match="half way"):
                attempt()
            assert state(db.engine.connection) == settings
    assert (contents(), drafts()) == (before, [])


@pytest.mark.parametrize("action", ["fit", "add_to_table"])
def test_a_stop_before_any_statement_leaves_nothing_behind(connection, db, data, model, action):
    attempt = {"fit": lambda: TREE.fit(data), "add_to_table": model.predict(data).add_to_table}
    before = state(connection)
    for last in itertools.count():
        seen = itertools.count()

        def stop(sql, last=last, seen=seen):
            if next(seen) == last:
                raise KeyboardInterrupt

        try:
            with db.trace(stop):
                attempt[action]()
            break
        except KeyboardInterrupt:
            assert state(connection) == before, last
            connection.execute("begin; rollback")  # This fails if a transaction was left open.
    assert last > 5


@posix_only
def test_the_draft_of_a_private_file_is_private(shop, db, data, model):
    Path("out.csv").chmod(0o600)
    modes = set()
    with db.trace(lambda _: modes.update(Path(name).stat().st_mode & 0o777 for name in drafts())):
        model.predict(data).write("out.csv", replace=True)
    assert modes == {0o600}


def test_an_output_with_the_longest_name(shop, model):
    model.save("m" * 250 + ".json")
    assert sc.load("m" * 250 + ".json") == model


@pytest.mark.parametrize("value", ["hash(i, {}) % 100003", "(hash(i, {}) % 5)::text"])
def test_a_wide_table_is_counted_a_few_columns_at_a_time(value):
    columns = ", ".join(f"{value.format(at)} as x{at}" for at in range(150))
    trees = []
    for limit in ("160MB", "4GB"):
        connection = duckdb.connect(config={"memory_limit": limit, "threads": 2})
        connection.execute(f"create table t as select {columns}, i % 2 as y from range(6000) t(i)")
        data = sc.connect(connection).table("t", target="y")
        trees.append(sc.QUEST(max_depth=1, prune=None).fit(data))
    assert trees[0] == trees[1]
