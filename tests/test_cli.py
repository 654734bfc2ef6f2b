import io
import subprocess
import sys

import duckdb
import pandas as pd
import pytest

import sqlclass as sc
from sqlclass import catalog, progress
from sqlclass.cli import main

CHURN = str(sc.sample_path("churn"))


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with duckdb.connect("shop.duckdb") as connection:
        connection.from_df(pd.read_csv(CHURN, dtype={"age": "Int64"})).create("customers")

    def run(command, *more):
        try:
            status = main([*command.split(), *more])
        except SystemExit as stop:
            status = stop.code
        return status, *capfd.readouterr()

    assert run("fit shop.duckdb --target churn --key id --max-depth 2 -o model.json")[0] == 0
    return run


def test_fit_gives_the_librarys_model(run, churn):
    status, out, _ = run("fit --target churn --exclude id --max-depth 2 --cp 0.02 -o m.json", CHURN)
    expected = sc.CART(max_depth=2, prune=sc.CostComplexity(0.02)).fit(churn)
    assert (status, out) == (0, f"{expected}\n")
    assert sc.load("m.json") == expected
    assert run("show m.json") == (0, out, "")
    assert run("sql m.json --table t") == (0, expected.to_sql(table="t") + "\n", "")
    assert run("show m.json --rules")[1].startswith(expected.rules().rule[0])
    assert run("show m.json --importance")[1].split()[3] == expected.importance().feature[0]


def test_predict_to_each_destination(run, churn):
    expected = sc.load("model.json").predict(churn).df().prediction.tolist()
    printed = run("predict model.json --probabilities", CHURN)[1]
    assert pd.read_csv(io.StringIO(printed)).prediction.tolist() == expected
    for destination in ("-o out.parquet", "--into scored", "--in-place"):
        command = f"predict model.json shop.duckdb --table customers {destination}"
        assert run(command)[:2] == (0, "")
        assert "--replace" in run(command)[2]
    with duckdb.connect("shop.duckdb") as connection:
        for table in ("'out.parquet'", "scored", "customers"):
            assert connection.sql(f"from {table}").df().prediction.tolist() == expected


def test_show_sql(run):
    _, out, err = run("fit shop.duckdb --target churn --max-depth 1 --show-sql")
    assert "grouping sets" in err
    assert "select" not in out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit shop.duckdb --target chrun -o model.json", "Did you mean 'churn'"),
        ("fit shpo.duckdb --target churn", "no database file shpo.duckdb"),
        ("fit shop.duckdb --table client --target churn", "no table or view 'client'"),
        ("fit shop.duckdb --target churn --model card", "Did you mean 'cart'"),
        ("fit shop.duckdb --target churn --max-depth deep", "max_depth must be"),
        ("fit shop.duckdb --target churn -o shop.duckdb", "also an input"),
        ("fit shop.duckdb --target churn -o absent/m.json", "does not exist"),
        ("fit shop.duckdb", "--target"),
        ("show shop.duckdb", "not a sqlclass model"),
        ("predict absent.json shop.duckdb", "absent.json"),
        ("predict model.json shop.duckdb --where nope -o out.csv", "nope"),
        ("predict model.json shop.duckdb --where error('late') -o out.csv", "late"),
        ("sql model.json --dialect cobol", "cobol"),
    ],
)
def test_an_error_is_one_message_and_changes_nothing(run, tmp_path, command, message):
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    status, out, err = run(command)
    assert status != 0
    assert (out, err.count("sqlclass: error:")) == ("", 1)
    assert message in err
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "sqlclass", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"duckdb", "sqlglot", "pandas", "numpy", "matplotlib"}


def test_demo(run):
    status, out, _ = run("demo")
    assert status == 0
    assert "contract = monthly" in out
    assert "CASE" in out


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_on_a_terminal_only(monkeypatch, churn, is_terminal):
    stderr = io.StringIO()
    stderr.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stderr)
    monkeypatch.setattr(progress, "SECONDS_BEFORE_SHOWING", 0)
    sc.CART(max_depth=2).fit(churn)
    assert ("Fitting CART" in stderr.getvalue()) == is_terminal


def test_advice_names_options_rather_than_methods(run):
    with duckdb.connect("shop.duckdb") as connection:
        connection.execute("CREATE VIEW few AS FROM customers LIMIT 50")
    status, _, error = run("predict model.json shop.duckdb --table few --in-place")
    assert status == 1
    assert "--in-place needs a stored table" in error
    assert "Use --into instead" in error

    assert run("fit shop.duckdb --table few --target churn --key id --model knn -o k.json")[0] == 0
    status, _, error = run("sql k.json")
    assert status == 1
    assert "Pass --table to sqlclass sql" in error
    assert "create_table" not in error


def test_advice_on_a_continuous_target_names_the_learners_that_take_one(run):
    pd.DataFrame({"x": range(40), "y": [at / 7 for at in range(40)]}).to_csv("n.csv", index=False)
    error = run("rank n.csv --target y")[2]
    for name in catalog.LEARNERS:
        takes_it = run(f"fit n.csv --target y --task regression --model {name}")[0] == 0
        assert (catalog.learner_class(name).__name__ in error) == takes_it


def test_a_regression_has_rules_and_can_be_compared(run):
    assert run("fit shop.duckdb --target age --task regression --max-depth 0 -o r.json")[0] == 0
    spread = pd.read_csv(CHURN).age.std(ddof=0)
    assert run("show r.json --rules")[1].endswith(f"(support 100.0%, sd {spread:.4g})\n")
    command = "compare shop.duckdb --target monthly_fee --features internet --task regression"
    for models in ([], ["--model", "cart", "--model", "linear --prepare merge_rare"]):
        table = pd.read_json(io.StringIO(run(f"{command} --folds 2 --json", *models)[1]))
        assert table.rmse.tolist() == pytest.approx([7, 7], abs=0.3)  # The sample's own noise.
    assert table.model[1] == "Pipeline(MergeRare(), Linear(task='regression'))"


def test_set_reaches_the_learners_own_pruner(run):
    command = "fit shop.duckdb --target churn --key id --max-depth 1"
    assert (
        "Pessimistic(confidence=0.1)" in run(f"{command} --model c45 --set prune.confidence=0.1")[1]
    )
    assert "CostComplexity(cp=0.1)" in run(f"{command} --model id3 --set prune.cp=0.1")[1]
    assert "no CART setting 'tree'" in run(f"{command} --set tree.min_leaf=3")[2]


def test_output_is_utf8_in_any_locale(db, tmp_path, monkeypatch):
    data = db.query("select '東京' as y, 1 as x", target="y")
    sc.CART().fit(data).save(tmp_path / "m.json")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert main(["sql", str(tmp_path / "m.json")]) == 0
    assert "'東京'" in sys.stdout.buffer.getvalue().decode()
