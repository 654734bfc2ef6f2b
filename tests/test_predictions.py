import gc

import duckdb
import pandas as pd
import pytest

import sqlclass as sc
from tests.support import labels


@pytest.fixture
def table(db, connection):
    connection.execute(
        """
        create table t (id integer primary key, x double, y varchar);
        insert into t select i, i, if(i < 6, 'low', 'high') from range(10) r(i)
        """
    )
    return db.table("t", target="y", key="id")


@pytest.fixture
def model(table):
    return sc.CART(prune=None).fit(table)


def column(connection, sql):
    return [value for (value,) in connection.execute(sql).fetchall()]


EXPECTED = ["low"] * 6 + ["high"] * 4


def test_predictions_are_lazy(db, model, table):
    with db.trace() as statements:
        scored = model.predict(table, probabilities=True, leaf=True)
    assert not statements
    names = ["id", "x", "y", "prediction", "probability_high", "probability_low", "leaf"]
    assert scored.columns == list(scored.df()) == names
    assert scored.df().prediction.tolist() == EXPECTED


def test_views_and_tables(connection, model, table):
    scored = model.predict(table)
    scored.create_view("v")
    scored.create_table("main.stored")
    connection.execute("insert into t values (10, 0, null)")
    assert column(connection, "select prediction from v") == [*EXPECTED, "low"]
    assert column(connection, "select prediction from stored") == EXPECTED
    for create in (scored.create_view, scored.create_table):
        with pytest.raises(sc.SqlclassError, match="replace=True"):
            create("T")
    scored.create_table("stored", replace=True)
    assert column(connection, "select count(*) from stored") == [11]


def test_a_view_of_a_split_survives_reopening(tmp_path):
    with sc.connect(tmp_path / "a.duckdb", create=True) as db:
        db.engine.connection.sql("select i as x, i < 50 as y from range(100) r(i)").create("t")
        train, test = db.table("t", target="y").split(0.3)
        sc.ID3().fit(train).predict(test).create_view("v")
    with duckdb.connect((tmp_path / "a.duckdb").rename(tmp_path / "b.duckdb")) as connection:
        assert column(connection, "select count(prediction) from v") == [30]


def test_a_view_keeps_its_dataframe_alive(db, connection, model):
    model.predict(db.read(pd.DataFrame({"x": [0, 9]}))).create_view("v")
    gc.collect()
    db.tables()
    assert column(connection, "select prediction from v") == ["low", "high"]


def test_scoring_in_place(db, connection, model, table):
    assert model.predict(table, leaf=True).add_to_table() == ["prediction", "leaf"]
    assert column(connection, "select prediction from t order by id") == EXPECTED
    with pytest.raises(sc.SqlclassError, match="replace=True"):
        model.predict(table).add_to_table()
    connection.execute("update t set x = 0")
    model.predict(db.table("t").where("id = 9")).add_to_table(replace=True)
    assert column(connection, "select prediction from t order by id") == [*EXPECTED[:9], "low"]
    with pytest.raises(sc.SqlclassError, match="trained on the column 'y'"):
        model.predict(table, name="Y").add_to_table(replace=True)
    with pytest.raises(sc.SqlclassError, match="stored table"):
        model.predict(db.query("from t"), name="other").add_to_table()


def test_scoring_in_place_is_all_or_nothing(db, connection, model, table):
    with pytest.raises(sc.SqlclassError, match="stop"):
        model.predict(table.where("if(id = 9, error('stop'), true)")).add_to_table()
    connection.execute("begin")
    model.predict(table).add_to_table()
    connection.execute("rollback")
    assert list(db.table("t").columns) == ["id", "x", "y"]


def test_macro(db, connection, model):
    assert model.create_macro(db, "level") == ["x"]
    assert column(connection, "select level(x) from t") == EXPECTED
    with pytest.raises(sc.SqlclassError, match="replace=True"):
        model.create_macro(db, "level")
    with pytest.raises(sc.SqlclassError, match="own functions"):
        model.create_macro(db, "sum", replace=True)


def test_exported_sql_runs(connection, model):
    assert column(connection, f"select {model.to_sql()} from t") == EXPECTED
    assert connection.sql(model.to_sql(table="main.t")).df().prediction.tolist() == EXPECTED


def test_columns_must_fit_the_model(db, model):
    with pytest.raises(sc.SqlclassError, match="no column 'x'"):
        model.predict(db.query("select 1 as z"))
    with pytest.raises(sc.SqlclassError, match="'x' is VARCHAR here, but was DOUBLE"):
        model.predict(db.query("select 'a' as x"))
    assert labels(model, db.read(pd.DataFrame({"x": [None]}))) == ["low"]


def test_save_and_load(tmp_path, model):
    path = tmp_path / "model.json"
    model.save(path)
    assert sc.load(path) == model
    assert list(tmp_path.iterdir()) == [path]
    text = path.read_text()
    for damaged, message in [
        (text[:-30], "damaged"),
        ("{}", "not a sqlclass model"),
        (text.replace('"version":1', '"version":99'), "version 99"),
        (text.replace('"DOUBLE"', '"DOUBLE); DROP TABLE t; --"'), "unsupported type"),
        (text.replace('"children":[1,2]', '"children":[0,2]'), "do not form a tree"),
    ]:
        path.write_text(damaged)
        with pytest.raises(sc.SqlclassError, match=message):
            sc.load(path)


def test_a_macro_needs_a_database_rather_than_a_connection(churn):
    model = sc.CART(max_depth=1, prune=None).fit(churn)
    with pytest.raises(sc.SqlclassError, match=r"what sc\.connect\(\) returns"):
        model.create_macro(duckdb.connect(), "will_churn")


def test_evaluating_a_table_counts_unseen_categories(db):
    rows = "select 'v' || i % {} as word, i % 2 as y from range(40) t(i)"
    model = sc.NaiveBayes().fit(db.query(rows.format(2), target="y"))
    with pytest.warns(sc.SqlclassWarning, match="20 rows in 'word' .such as 'v2'"):
        model.evaluate(db.query(rows.format(4), target="y"))
