import json
from dataclasses import dataclass, replace

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import sqlclass as sc
from sqlclass.cli.arguments import Parser
from sqlclass.cli.prepare import add_steps, with_steps
from tests.prepare.support import fitted
from tests.support import AWKWARD_NAMES, labels, mixed_frame, working_tables

TREE = sc.CART(max_depth=4, prune=None)
EVERY_STEP = sc.Pipeline(
    sc.MissingCodes(3, columns="size"),
    sc.Derive("ratio", "x / (1 + skew)"),
    sc.Fill("mean", columns=["x", "colour"]),
    sc.Clip(),
    sc.Scale(columns=["x", "ratio"]),
    sc.Discretise("mdl", columns="size"),
    sc.Discretise(bins=4, columns="skew"),
    sc.MapValues("colour", {"r": "warm", "y": "warm"}, name="tone"),
    sc.MergeRare(0.19, columns="colour"),
    sc.MergeSimilar(columns="skew"),
    sc.WeightOfEvidence(columns="tone"),
    TREE,
)


@pytest.fixture(scope="module")
def model():
    with sc.connect() as db:
        return EVERY_STEP.fit(db.read(mixed_frame(1), target="y"))


def test_saved_and_exported_models_read_raw_columns(db, connection, tmp_path, model):
    fresh = mixed_frame(2)
    fresh.loc[:5, "colour"], fresh.loc[3:9, "x"] = "new", np.inf
    data = db.read(fresh, target="y")
    expected = labels(model.model, model.prepare(data))
    assert len(set(expected)) == 2
    model.save(tmp_path / "model.json")
    loaded = sc.load(tmp_path / "model.json")
    assert loaded == model
    assert labels(loaded, data) == expected
    connection.register("fresh", fresh)
    assert connection.sql(f"select {loaded.to_sql()} as p from fresh").df().p.tolist() == expected
    assert connection.sql(loaded.to_sql(table="fresh")).df().prediction.tolist() == expected
    with pytest.warns(sc.SqlclassWarning, match="6 rows in 'tone'"):
        assert loaded.evaluate(data).accuracy == pytest.approx((fresh.y == expected).mean())


def test_a_prepared_tree_is_still_a_tree(db, model):
    scored = model.predict(db.read(mixed_frame(1)), leaf=True, probabilities=True).df()
    assert scored.leaf.value_counts().to_dict() == model.rules().set_index("leaf").rows.to_dict()
    assert model.importance().importance.sum() == pytest.approx(1)
    assert str(model).startswith("Preparation\n1. size: missing if 3\n")
    assert str(model).endswith(str(model.model))
    assert model.preparation().iloc[0].tolist() == [1, "size", "missing if 3"]
    assert not hasattr(model, "no_such_table")


def test_order_threads_frequencies_and_zero_weights_change_nothing():
    frame = mixed_frame(3, rows=150)
    random = np.random.default_rng(3)
    frame["n"], frame["w"] = random.integers(1, 4, 150), random.random(150)
    repeated = (
        frame.loc[frame.index.repeat(frame.n)].drop(columns="n").sample(frac=1, random_state=1)
    )
    padded = pd.concat([frame, frame.head(9).assign(w=0.0, x=1e6, colour="z")])
    with duckdb.connect(config={"threads": 1}) as single, sc.connect() as db:
        one = EVERY_STEP.fit(sc.connect(single).read(repeated, target="y", weight="w"))
        assert one == EVERY_STEP.fit(db.read(padded, target="y", weight="w", frequency="n"))


def test_only_the_columns_in_use_are_needed_and_their_types_may_differ(db):
    data = db.query("select i as a, i % 3 as b, i > 4 as y from range(10) t(i)", target="y")
    model = sc.Pipeline(sc.Fill(), sc.Scale(), TREE).fit(data)
    fresh = db.query("select unnest([4.4, 4.6, 'nan'::double]) as A")
    assert labels(model, fresh) == [False, True, False]


def test_a_column_of_whole_numbers_may_have_fractions_when_it_is_scored(db):
    data = db.query("select i::int as a, i > 4 as y from range(10) t(i)", target="y")
    model = sc.Pipeline(sc.Fill("mode"), sc.Derive("a", "a * a"), TREE).fit(data)
    assert labels(model, db.query("select unnest([4.51e0, 4.6e0]) as a")) == [False, True]


@dataclass(frozen=True)
class Wrapped(sc.Learner):
    def fit(self, data):
        return sc.Pipeline(sc.Derive("a", "a * 10"), TREE).fit(data)


def test_a_prepared_model_inside_another(db):
    data = db.query("select i as a, i > 4 as y from range(10) t(i)", target="y")
    model = sc.Pipeline(sc.Derive("a", "a + 100"), Wrapped()).fit(data)
    assert labels(model, data) == [False] * 5 + [True] * 5


def test_awkward_names_and_empty_columns_on_a_read_only_database(tmp_path):
    frame = pd.DataFrame({name: np.arange(30.0) for name in [*AWKWARD_NAMES, "value", "weight"]})
    frame = frame.assign(empty=np.nan, same=1, y=np.arange(30) > 9)
    with duckdb.connect(tmp_path / "d.duckdb") as connection:
        connection.register("frame", frame).execute(
            "create table t as select *, null::text as no from frame"
        )
    with duckdb.connect(tmp_path / "d.duckdb", read_only=True) as connection:
        data = sc.connect(connection).table("t", target="y")
        steps = [sc.Fill(), sc.Clip(), sc.Scale(), sc.Discretise(bins=3), sc.MergeSimilar()]
        model = sc.Pipeline(*steps, sc.MergeRare(), sc.WeightOfEvidence(), TREE).fit(data)
        assert labels(model, data) == frame.y.tolist()
        assert working_tables(connection) == []


@pytest.mark.parametrize("learner", [sc.NaiveBayes(), sc.Logistic(), sc.KNN()], ids=repr)
def test_other_learners_see_what_scikit_learn_would_have_prepared(db, learner):
    frame, fresh = (mixed_frame(seed, rows=100)[["x", "skew", "y"]] for seed in (4, 5))
    peer = make_pipeline(SimpleImputer(), MinMaxScaler()).set_output(transform="pandas")
    peer.fit(frame.drop(columns="y"))
    train, test = (peer.transform(one.drop(columns="y")).assign(y=one.y) for one in (frame, fresh))
    expected = labels(learner.fit(db.read(train, target="y")), db.read(test))
    model = sc.Pipeline(sc.Fill("mean"), sc.Scale("0..1"), learner).fit(db.read(frame, target="y"))
    assert labels(model, db.read(fresh)) == expected


def test_the_inner_models_own_methods_take_raw_rows_too(db, connection):
    connection.execute("create table t as select i as a, i > 4 as y from range(10) t(i)")
    data, shift = db.table("t", target="y"), sc.Derive("a", "a + 100")
    updated = sc.Pipeline(shift, sc.NaiveBayes()).fit(data).update(data)
    assert (updated.rows, labels(updated, data)) == (20, [False] * 5 + [True] * 5)
    nearest = sc.Pipeline(shift, sc.KNN(k=1)).fit(data)
    assert set(nearest.neighbours(data).distance) == {0}
    connection.register("points", nearest.reference_table())
    scored = connection.sql(nearest.using_reference("points").to_sql(table="t")).df()
    assert scored.prediction.tolist() == scored.y.tolist()


def test_cross_validation_refits_the_steps_in_each_fold(db):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"c": random.integers(0, 200, 400), "y": random.integers(0, 2, 400)})
    data = db.read(frame, target="y", categorical="c")
    learner = sc.Pipeline(sc.WeightOfEvidence(), sc.CART(max_depth=1, prune=None))
    assert learner.fit(data).evaluate(data).accuracy > 0.72
    assert sc.cross_validate(learner, data, folds=3).accuracy < 0.58


def test_a_pipeline_is_a_value():
    pipeline = sc.Pipeline(sc.Fill("mean"), sc.Pipeline(sc.Scale(columns=["a"]), sc.ID3()))
    assert repr(pipeline) == "Pipeline(Fill(method='mean'), Scale(columns=('a',)), ID3())"
    assert replace(pipeline, learner=TREE) == sc.Pipeline(*pipeline.steps, TREE)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sc.Pipeline(), "ends with a learner"),
        (lambda: sc.Pipeline(sc.Fill, TREE), "takes steps"),
        (lambda: sc.Fill("average"), "method must be one of"),
        (lambda: sc.Fill(colums="x"), "Did you mean 'columns'"),
        (lambda: sc.Fill(columns="xx"), "no column 'xx'"),
        (lambda: sc.Fill(columns="y"), "is the target"),
        (lambda: sc.Fill(value="none", columns="x"), "cannot hold"),
        (lambda: sc.MissingCodes("?", columns="x"), "cannot hold"),
        (lambda: sc.Scale(columns="colour"), "takes numbers"),
        (lambda: sc.Clip(low=2, high=1), "high must be"),
        (lambda: sc.Discretise("mdl", bins=3), "Leave out bins"),
        (lambda: sc.WeightOfEvidence(columns="x"), "Discretise a number first"),
        (lambda: sc.WeightOfEvidence(), "positive="),
        (lambda: sc.MapValues("colour", {"warm": ["r"]}), "must be a name"),
    ],
)
def test_mistakes_are_named(db, make, message):
    with pytest.raises(sc.SqlclassError, match=message):
        fitted(db.read(mixed_frame(1, rows=30, classes=3), target="y"), make())


@pytest.mark.parametrize(
    ("stage", "field", "value"),
    [(0, "codes", ["1; x"]), (0, "change", "run"), (4, "spread", 0), (6, "cuts", [2, 1])],
)
def test_a_damaged_file_is_refused(tmp_path, model, stage, field, value):
    model.save(path := tmp_path / "model.json")
    document = json.loads(path.read_text())
    document["model"]["stages"][stage][0][field] = value
    path.write_text(json.dumps(document))
    with pytest.raises(sc.SqlclassError, match="damaged"):
        sc.load(path)


def from_options(*texts):
    add_steps(parser := Parser())
    return with_steps(TREE, parser.parse_args([f"--prepare={text}" for text in texts]))


def test_steps_from_the_command_line():
    assert from_options() is TREE
    found = from_options("missing-codes=[-999]", "fill=mean", "scale", 'discretise={"bins": 3}')
    steps = [sc.MissingCodes(-999), sc.Fill("mean"), sc.Scale(), sc.Discretise(bins=3)]
    assert found == sc.Pipeline(*steps, TREE)
    for text in ["fil", "derive=x", 'fill={"metod": 1}', "fill={mean"]:
        with pytest.raises(sc.SqlclassError):
            from_options(text)


@pytest.mark.parametrize("step", [sc.Derive("far", "x + 1000"), sc.Scale(), sc.Discretise(bins=4)])
def test_a_pruners_validation_rows_are_prepared_too(db, step):
    frame = mixed_frame(600)
    data = db.read(frame.assign(x=frame.x * 50 + 1000), target="y")
    train, validation = data.split(test=0.4, seed=1)
    grown = sc.Pipeline(step, TREE).fit(train)
    expected = grown.model.prune(sc.ReducedError(grown.prepare(validation)))
    assert 1 < len(expected.leaves) < len(grown.leaves)

    pruner = sc.ReducedError(validation)
    assert grown.prune(pruner).nodes == expected.nodes
    assert sc.Pipeline(step, replace(TREE, prune=pruner)).fit(train).nodes == expected.nodes


@pytest.mark.parametrize("step", [sc.Fill(), sc.WeightOfEvidence(), sc.MergeSimilar()], ids=repr)
def test_unseen_categories_are_counted_through_a_step(db, step):
    rows = "select nullif('v' || i % {}, 'v0') as word, i % 2 as y from range(120) t(i)"
    model = sc.Pipeline(step, sc.NaiveBayes()).fit(db.query(rows.format(4), target="y"))
    for scorer in (model, model.with_cutoff(0.5, positive=1)):
        found = scorer.predict(db.query(rows.format(6))).unseen()
        assert found.values.tolist() == [["word", 40, "v4"]]
