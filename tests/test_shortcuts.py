"""Scoring in place takes shortcuts that an export does not. Both must give the same rows."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import sqlclass as sc
from sqlclass.trees.tree import Node, Split
from tests.export.trees import as_relation, random_tree, tree_of, walked


def many_categories(rows=1500):
    random = np.random.default_rng(0)
    word, code = random.integers(130, size=(2, rows))
    x = random.normal(size=rows)
    y = (word % 3 + (code % 5 == 0) + (x > 1) + (random.random(rows) < 0.2)) % 3
    frame = pd.DataFrame({"word": [f"w'{at}" for at in word], "code": code, "x": x, "y": y})
    return frame.assign(word=frame.word.mask(random.random(rows) < 0.05))


@pytest.mark.parametrize("text", ["varchar", "varchar collate nocase"])
@pytest.mark.parametrize(
    "learner",
    [
        sc.CART(max_depth=4, prune=None),
        sc.CART(max_depth=3, prune=None, missing="fractional"),
        sc.Pipeline(sc.Fill(), sc.CART(max_depth=3, prune=None, missing="surrogate")),
        sc.NaiveBayes(laplace=0),
        sc.BayesNetwork(structure={"word": "x"}, max_bins=2),
        sc.Logistic(max_categories=40),
        sc.Linear(),
        sc.NearestCentroid(),
        sc.KNN(k=3),
    ],
    ids=repr,
)
def test_many_categories_score_as_the_export_does(db, learner, text):
    connection = db.engine.connection
    connection.register("frame", many_categories())
    model = learner.fit(db.query("from frame", target="y", categorical="code"))
    connection.execute(f"""
        create table t (word {text}, code integer, x double);
        insert into t select word, code, x from frame limit 150;
        insert into t select upper(word), code + 100, if(x > 0, x, 'nan') from frame limit 50;
        insert into t values ('other', null, null)
    """)
    exported = connection.sql(model.to_sql(table="t", probabilities=True)).df()
    scored = model.predict(db.table("t"), probabilities=True)
    pd.testing.assert_frame_equal(scored.df(), exported, check_dtype=False, check_exact=True)
    if isinstance(learner, sc.CART):
        expected = scored.df()
        scored.add_to_table()
        pd.testing.assert_frame_equal(db.table("t").df(), expected)


@pytest.mark.parametrize(
    "learner",
    [
        sc.NaiveBayes(laplace=0),
        sc.BayesNetwork(structure={"code": "word"}),
        sc.CART(prune=None),
        sc.Logistic(),
        sc.NearestCentroid(),
    ],
    ids=repr,
)
def test_a_value_that_equals_two_categories_scores_as_in_the_export(db, learner):
    frame = many_categories(400).assign(code=lambda rows: rows.code % 3)
    frame["word"] = np.where(frame.y == 0, "a", np.where(frame.x > 0, "A", "b"))
    connection = db.engine.connection
    connection.register("frame", frame)
    model = learner.fit(db.query("from frame", target="y", categorical="code"))
    connection.execute("create table t (word varchar collate nocase, code integer, x double)")
    connection.execute("insert into t select word, code, x from frame")
    exported = connection.sql(model.to_sql(table="t", probabilities=True)).df()
    scored = model.predict(db.table("t"), probabilities=True).df()
    pd.testing.assert_frame_equal(scored, exported, check_dtype=False, check_exact=True)


@pytest.mark.parametrize("factors", [0, 3, 35])
@pytest.mark.parametrize("distance", ["euclidean", "mahalanobis"])
def test_the_rough_screen_loses_no_neighbour(db, distance, factors):
    random = np.random.default_rng(factors)
    # Tight clusters far apart: single precision cannot tell a cluster's points from each other.
    numbers = random.integers(3, size=(300, 4)) * 1e4 + random.integers(4, size=(300, 4)) * 1e-3
    frame = pd.DataFrame(numbers, columns=list("abcd")).assign(y=random.normal(size=300))
    for at in range(factors):
        frame[f"f{at}"] = (random.integers(2 + 40 * at, size=300) * (frame.a > 1)).astype(str)
    data = db.read(frame[:200], target="y", features=[name for name in frame if name != "y"])
    model = sc.KNN(k=3, task="regression", distance=distance).fit(data)
    frame.loc[290:, "a"], frame.loc[295:, "b"], frame.loc[280:, "f1"] = 1e30, -1e90, "unseen"
    db.engine.connection.register("t", frame.assign(id=range(300)))
    exported = db.engine.connection.sql(model.to_sql(table="t")).df().sort_values("id")
    scored = model.predict(db.table("t")).df()
    assert scored.prediction.tolist() == pytest.approx(exported.prediction.tolist())


def test_a_large_tree_is_evaluated_as_it_predicts():
    model, rows = random_tree(5, 1500)
    rows = rows[::7]
    says = pd.Series([label for _, label, *_ in walked(model, rows)])
    frame = as_relation(rows).df().assign(y=says.where(says.index % 4 > 0, "low"))
    data = sc.connect().read(frame, target="y")
    assert model.predict(data, leaf=True).df().prediction.tolist() == says.tolist()
    with pytest.warns(sc.SqlclassWarning, match="unseen"):
        assert model.evaluate(data).accuracy == pytest.approx((frame.y == says).mean())


@pytest.mark.parametrize("missing", [0, 1])
def test_the_deepest_tree_scores(db, missing):
    nodes = []
    for at in range(1000):
        split = Split(at % 2, cuts=(float(at),), missing=missing)
        nodes.append(Node(1, (1.0, 2.0, 1.0), split, (2 * at + 1, 2 * at + 2)))
        nodes.append(Node(1, tuple(1.0 + (label == at % 3) for label in range(3))))
    model = tree_of([*nodes, Node(1, (3.0, 1.0, 1.0))])
    rows = list(product([None, 0.5, 499.5, 998.5, 2e3], [None, 701.0, 2e3]))
    stops = [
        [at for at in range(1000) if (not missing if row[at % 2] is None else row[at % 2] <= at)]
        for row in rows
    ]
    leaves = [2 * stop[0] + 1 if stop else 2000 for stop in stops]
    labels = [model.classes[stop[0] % 3 if stop else 0] for stop in stops]
    data = db.read(pd.DataFrame(rows, columns=["x", "z"]).assign(y="low"), target="y")
    scored = model.predict(data, leaf=True).df()
    assert scored.leaf.tolist() == leaves
    assert model.predict(data).df().prediction.tolist() == labels
    assert model.evaluate(data).accuracy == pytest.approx(labels.count("low") / len(rows))
    chosen = data.where(model.where_sql(leaves=2000))
    assert chosen.count() == (scored.leaf == 2000).sum() > 0


def test_a_deep_tree_blends_its_branches(db):
    nodes = []
    for at in range(300):
        split = Split(0, cuts=(float(at),), missing=1, shares=(0.01, 0.99))
        nodes.append(Node(1, (1.0, 2.0, 1.0), split, (2 * at + 1, 2 * at + 2)))
        nodes.append(Node(1, (1.0, at % 7, 0.0)))
    model = tree_of([*nodes, Node(1, (1.0, 0.0, 0.0))])
    scored = model.predict(db.query("select null::double as x"), probabilities=True).df()
    expected = sum(0.99**at * 0.01 * (at % 7) / (1 + at % 7) for at in range(300))
    assert scored.probability_low[0] == pytest.approx(expected)
