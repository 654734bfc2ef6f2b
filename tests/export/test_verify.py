"""`verify` finds a database that scores differently, and leaves it as it was."""

import re
import sqlite3

import pytest

import sqlclass as sc
from sqlclass.cli import main
from tests.export.trees import random_tree


@pytest.fixture(scope="module")
def model():
    return random_tree(12, 14)[0]


class Faulty:
    """A SQLite connection that reads each statement through `fault`."""

    def __init__(self, fault):
        self._fault, self._cursor = fault, None

    def cursor(self):
        return self

    def execute(self, sql):
        self._cursor = sqlite3.connect(":memory:").execute(self._fault(sql))

    def fetchall(self):
        return self._cursor.fetchall()

    def close(self):
        self._cursor = None


def test_a_slip_at_any_one_cut_is_found(model):
    query, connection = model.verify_sql("sqlite"), sqlite3.connect(":memory:")
    assert connection.execute(query).fetchall() == []
    cuts = set(re.findall(r"`[xz]` > [-\d.e+]+", query))
    assert len(cuts) >= 3
    for cut in cuts:
        assert connection.execute(query.replace(cut, cut.replace(">", ">="))).fetchall()


@pytest.mark.parametrize(
    ("right", "wrong", "feature"),
    [
        ("`word` COLLATE BINARY", "`word` COLLATE NOCASE", "word"),
        (r"`x` (?=[<>B])", "ifnull(`x`, 1e99) ", "x"),
    ],
)
def test_disagreements_are_listed(model, right, wrong, feature):
    report = model.verify(Faulty(lambda sql: re.sub(right, wrong, sql)), "sqlite")
    assert not report
    first = report.disagreements[0]
    assert first.expected != first.found
    assert first.row[feature] is None or feature == "word"
    assert str(first) in str(report)


def test_probabilities_are_held_to_nine_digits(model):
    def off_by(error):
        return Faulty(
            lambda sql: sql.replace("AS `probability_low`", f"+ {error} AS `probability_low`")
        )

    assert model.verify(off_by(1e-11), "sqlite").ok
    wrong = model.verify(off_by(1e-8), "sqlite").disagreements
    assert {one.output for one in wrong} == {"probability_low"}


def test_long_checks_go_in_several_queries(model):
    sizes = []
    connection = Faulty(lambda sql: sizes.append(len(sql.encode())) or sql)
    assert model.verify(connection, "sqlite", max_bytes=12_000).ok
    assert len(sizes) > 1
    assert max(sizes) <= 12_000
    with pytest.raises(sc.SqlclassError, match="max_rows"):
        model.verify_sql("sqlite", max_bytes=12_000)


def test_the_callers_transaction_stays_open(model):
    connection = sqlite3.connect(":memory:")
    connection.execute("create table t (x)")
    connection.execute("insert into t values (1)")
    assert model.verify(connection, "sqlite").ok
    assert connection.in_transaction
    assert connection.total_changes == 1


def test_the_wrong_dialect_is_an_error(model):
    with pytest.raises(sc.SqlclassError, match="PostgreSQL refused the check"):
        model.verify(sqlite3.connect(":memory:"), "postgres")


def test_a_tree_of_one_leaf(connection):
    assert random_tree(0, 1)[0].verify(connection, "duckdb").rows == 1


def test_the_commands(model, tmp_path, capsys):
    model.save(tmp_path / "m.json")

    def run(command):
        name, *options = command.split()
        return main([name, str(tmp_path / "m.json"), *options]), *capsys.readouterr()

    expected = model.to_sql("tsql", table="t", view="v", rename={"x": "a=b"}, case="upper")
    options = "--dialect tsql --table t --view v --rename x=a=b --case upper"
    assert run(f"sql {options}") == (0, expected + "\n", "")
    assert run("sql --top 0.2 --positive low")[1] == model.where_sql(top=0.2, positive="low") + "\n"
    assert run("verify --dialect trino --print-query")[1] == model.verify_sql("trino") + "\n"
    status, out, _ = run("verify --dialect sqlite")
    assert (status, out[:13]) == (0, "SQLite agrees")
    for command, message in [
        ("sql --table t --reference points", "Only a KNN"),
        ("sql --best 1 --table t", "takes no --table"),
        ("verify --dialect trino", "--driver and --connect"),
        ("verify --dialect postgres", "with --connect"),
        ("verify --dialect trino --driver no_such_driver --connect x", "not installed"),
        (f"verify --dialect sqlite --connect {tmp_path}/typo.db", "no database file"),
    ]:
        status, _, error = run(command)
        assert status == 1
        assert message in error
