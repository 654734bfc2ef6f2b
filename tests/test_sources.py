import gc

import duckdb
import pandas as pd
import pytest

import sqlclass as sc
from tests.support import labels, mixed_frame, working_tables


def test_every_kind_of_source_gives_the_same_tree(db, connection, tmp_path):
    frame = mixed_frame(0).drop(columns="flag")
    connection.register("frame", frame)
    connection.execute(
        """
        create schema sales; create table sales."Q1.2025" as from frame;
        create table "my table" as from frame; create table "a.b" as from frame;
        create view seen as from "my table";
        attach ':memory:' as other; create table other.t as from frame
        """
    )
    frame.to_csv(tmp_path / "rows [1].csv", index=False)
    connection.execute(f"copy frame to '{tmp_path}/rows.parquet'")
    sources = [
        *(db.table(name) for name in ("My Table", "a.b", "seen", 'sales."Q1.2025"', "other.t")),
        db.table('memory.sales."Q1.2025"'),
        db.query("select * from seen; "),
        db.query("select * from seen -- all"),
        db.read(tmp_path / "rows [1].csv"),
        db.read(tmp_path / "*.parquet"),
    ]
    learner = sc.CART(max_depth=3, prune=None)
    expected = learner.fit(db.read(frame, target="y")).nodes
    for source in sources:
        assert learner.fit(source.with_roles(target="y")).nodes == expected


def test_roles(db):
    data = db.read(mixed_frame(0), target="Y", exclude=["x"], categorical="size")
    features = sc.CART(max_depth=1).fit(data.where("flag")).features
    assert [(one.name, one.is_category) for one in features] == [
        ("size", True),
        ("skew", False),
        ("colour", True),
        ("flag", True),
    ]


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"target": "chrun"}, "Did you mean 'churn'"),
        ({"exlude": "id"}, "Did you mean 'exclude'"),
        ({"features": ["churn"]}, "both target and feature"),
        ({"weight": "region"}, "must hold numbers"),
        ({"weight": "age"}, "'age' must hold a number of at least 0 in every row"),
        ({"frequency": "monthly_fee"}, "whole number"),
        ({"target": None}, "no target"),
        ({"target": "monthly_fee"}, 'task="regression"'),
        ({"features": []}, "no usable feature"),
    ],
)
def test_bad_roles(churn, roles, message):
    with pytest.raises(sc.SqlclassError, match=message):
        sc.CART().fit(churn.with_roles(**roles))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda db: db.table("custmers"), "Did you mean 'customers'"),
        (lambda db: db.table("customers").where("nope > 1"), "nope"),
        (lambda db: db.query("selec 1"), "syntax error"),
        (lambda db: db.read("absent.csv"), "no file absent.csv"),
        (lambda db: sc.CART().fit(db.table("customers", target="y").where("false")), "no rows"),
        (lambda db: sc.CART().fit(pd.DataFrame()), r"read\(data"),
        (lambda db: sc.CART(maxdepth=3), "Did you mean 'max_depth'"),
        (lambda db: sc.CART(max_depth=2.5), "max_depth must be a whole number"),
        (lambda db: sc.CART(criterion="giny"), "'gini'"),
    ],
)
def test_a_mistake_is_named_and_spares_the_callers_transaction(db, connection, attempt, message):
    connection.execute("begin; create table customers as select 1 as x, 'a' as y")
    with pytest.raises(sc.SqlclassError, match=message):
        attempt(db)
    connection.execute("commit")
    assert connection.execute("select count(*) from customers").fetchone() == (1,)


def test_what_is_left_out_is_reported(db):
    frame = mixed_frame(0).assign(email=[f"user{at}" for at in range(300)], tags=[[1]] * 300)
    frame.loc[:6, "y"] = None
    with pytest.warns(sc.SqlclassWarning) as caught:
        model = sc.CART(max_depth=1).fit(db.read(frame, target="y"))
    assert [str(warning.message).split()[:2] for warning in caught] == [
        ["7", "rows"],
        ["Column", "'tags'"],
        ["Column", "'email'"],
    ]
    assert (model.rows, model.rows_without_target) == (293, 7)
    listed = db.read(frame.dropna(subset="y"), target="y", features=["email"])
    assert labels(sc.ID3().fit(listed), listed) == frame.y.dropna().tolist()


def test_a_mistyped_path_creates_no_file(tmp_path):
    with pytest.raises(sc.SqlclassError, match="no database file"):
        sc.connect(tmp_path / "shop.duckdb")
    assert not list(tmp_path.iterdir())
    sc.connect(tmp_path / "shop.duckdb", create=True).close()
    assert (tmp_path / "shop.duckdb").exists()


def test_a_fit_is_a_guest_on_a_read_only_connection(tmp_path):
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        connection.sql("from range(600000) t(x) select x, x > 1000 as y").create("t")
    with duckdb.connect(tmp_path / "shop.duckdb", read_only=True) as connection:
        settings = connection.sql("from duckdb_settings()").fetchall()
        for db in (sc.connect(connection), sc.connect(tmp_path / "shop.duckdb", read_only=True)):
            with db, db.trace() as statements:
                assert sc.CART(max_depth=1, prune=None).fit(db.table("t", target="y")).depth == 1
            assert not [sql for sql in statements if sql.startswith("set memory_limit")]
        assert connection.sql("from duckdb_settings()").fetchall() == settings
        assert not working_tables(connection)


def test_a_private_database_gets_its_memory_back(tmp_path):
    with sc.connect(tmp_path / "own.duckdb", create=True) as db:
        connection = db.engine.connection
        connection.sql("from range(600000) t(x) select x, x > 1000 as y").create("t")
        connection.execute("set memory_limit = '2 GiB'")
        settings = connection.sql("from duckdb_settings()").fetchall()
        with db.trace() as statements:
            sc.CART(max_depth=1, prune=None).fit(db.table("t", target="y"))
        assert [sql for sql in statements if sql.startswith("set memory_limit")]
        assert connection.sql("from duckdb_settings()").fetchall() == settings


@pytest.mark.parametrize("failure", [KeyboardInterrupt, RuntimeError])
def test_nothing_is_left_behind_by_a_failure(db, connection, failure):
    connection.from_df(mixed_frame(0)).create("t")

    def fail(sql):
        if sql.startswith("update"):
            raise failure

    with pytest.raises(failure), db.trace(fail):
        sc.CART().fit(db.table("t", target="y"))
    assert not working_tables(connection)


def test_copies_go_when_their_data_does(db, connection):
    data = db.read(mixed_frame(0))
    kept = db.read(mixed_frame(1))
    del data
    gc.collect()
    assert kept.count() == 300
    assert len(working_tables(connection)) == 1
    db.close()
    assert not working_tables(connection)


@pytest.mark.parametrize(
    "learner",
    [
        sc.CHAID(max_depth=2),
        sc.NaiveBayes(),
        sc.Pipeline(sc.Fill("median"), sc.Discretise(), sc.WeightOfEvidence(), sc.Logistic()),
    ],
    ids=repr,
)
def test_a_wide_query_is_not_run_again_for_each_column(db, learner):
    columns = [f"hash(i, {at}) % 1000 / 7 as x{at}" for at in range(35)]
    columns += [f"'v' || hash(i, -{at}) % 3 as c{at}" for at in range(35)]
    target = "if(i % 9 > 0, x0 > 70 or c34 = 'v1', null) as y"
    query = f"select {', '.join(columns)}, {target} from range(777) as numbers(i)"
    db.engine.connection.execute(
        f"set memory_limit = '4GB'; set threads = 2; create table stored as {query}"
    )
    with pytest.warns(sc.SqlclassWarning, match="87 rows have no"):
        expected = learner.fit(db.table("stored", target="y"))
    with pytest.warns(sc.SqlclassWarning, match="87 rows have no"), db.trace() as statements:
        model = learner.fit(db.query(query, target="y"))
    assert model.to_sql(table="t") == expected.to_sql(table="t")
    assert max(sql.count("range(777)") for sql in statements) == 1


def test_a_wide_view_fits_under_a_tight_memory_limit():
    columns = ", ".join(f"'value number ' || hash(i, {at}) % 8 as c{at}" for at in range(40))
    with duckdb.connect(config={"memory_limit": "64MB", "threads": 2}) as connection:
        connection.execute(f"create view v as select {columns}, i % 2 as y from range(30000) t(i)")
        assert sc.NaiveBayes().fit(sc.connect(connection).table("v", target="y")).totals == (
            15000,
            15000,
        )
