"""Awkward inputs for the four learners that read columns as numbers. More is in tests/shared."""

import json

import numpy as np
import pandas as pd
import pytest

import sqlclass as sc
from tests.linear.peers import probabilities
from tests.support import labels, mixed_frame

LEARNERS = [sc.Linear(), sc.Logistic(), sc.KNN(k=3), sc.NearestCentroid()]


@pytest.fixture(params=LEARNERS, ids=repr)
def learner(request):
    return request.param


def small(seed=0, classes=2):
    return mixed_frame(seed, rows=60, classes=classes)


@pytest.mark.parametrize(
    "value",
    [
        "date '2020-01-01' + i::int",
        "timestamp '2020-01-01' + to_hours(i)",
        "timestamptz '2020-01-01 00:00:00+02' + to_seconds(i)",
        "(timestamp '2020-01-01' + to_seconds(i))::timestamp_ns",
        "time '01:00:00' + to_minutes(i)",
        "to_minutes(i)",
        "(i / 100)::decimal(9, 2)",
        "(i / 10)::float",
        "1 + i * 1e-8",
    ],
)
def test_every_ordered_type_reads_alike_in_training_and_scoring(db, value):
    data = db.query(f"select {value} as x, i as y from range(12) as numbers(i)", target="y")
    for learner in (sc.Linear(task="regression"), sc.KNN(k=1, task="regression")):
        assert labels(learner.fit(data), data) == pytest.approx(range(12), abs=1e-5)


def test_an_ordinal_is_its_rank(db):
    frame = pd.DataFrame({"size": ["S", "M", "L", None], "y": [1, 3, 5, 9]})
    data = db.read(frame, target="y", ordinal={"size": ["S", "M", "L"]})
    model = sc.Linear(task="regression").fit(data)
    assert model.coefficients().estimate.tolist() == pytest.approx([1, 2, 6])
    assert labels(model, data) == pytest.approx(frame.y)


def test_wrapped_saved_and_exported(db, connection, learner, tmp_path):
    frame = small(2)
    data = db.read(frame, target="y")
    model = sc.Pipeline(sc.Clip(), learner).fit(data)
    expected = labels(model, data)
    assert model.evaluate(data).accuracy == pytest.approx(np.mean(frame.y == expected))
    model.save(tmp_path / "model.json")
    loaded = sc.load(tmp_path / "model.json")
    assert loaded == model
    with sc.connect() as other:
        other.engine.connection.register("elsewhere", frame)
        exported = other.engine.connection.sql(loaded.to_sql(table="elsewhere")).df()
    assert sorted(zip(exported["skew"], exported.prediction, strict=True)) == sorted(
        zip(frame["skew"], expected, strict=True)
    )
    cut = model.with_cutoff(0.9, positive="k1")
    above = probabilities(model, data)[:, 1] > 0.9
    assert labels(cut, data) == np.where(above, "k1", "k0").tolist()


def test_a_wrapped_knn_reads_a_reference_table(db, connection):
    frame = small(2)
    data = db.read(frame, target="y")
    prepared = sc.Pipeline(sc.Clip(), sc.KNN(k=3)).fit(data)
    connection.register("elsewhere", frame)
    connection.register("points", prepared.reference_table())
    for model in (prepared, prepared.with_cutoff(0.9, positive="k1")):
        sql = model.to_sql(table="elsewhere", reference="points")
        assert "VALUES" not in sql
        exported = connection.sql(sql).df()
        assert sorted(zip(exported["skew"], exported.prediction, strict=True)) == sorted(
            zip(frame["skew"], labels(model, data), strict=True)
        )
    with pytest.raises(sc.SqlclassError, match="Only a KNN"):
        sc.NaiveBayes().fit(data).to_sql(table="elsewhere", reference="points")


@pytest.mark.parametrize("learner", LEARNERS[1:], ids=repr)
def test_priors_and_costs(db, learner):
    data = db.read(small(3), target="y")
    kind, own = type(learner), {"k": 3} if isinstance(learner, sc.KNN) else {}
    plain = probabilities(learner.fit(data), data)
    tilted = plain * [0.2, 0.8]  # The classes are equally common in training.
    model = kind(priors={"k0": 1, "k1": 4}, **own).fit(data)
    assert probabilities(model, data) == pytest.approx(tilted / tilted.sum(1)[:, None])
    cautious = kind(costs={"k1": 4}, **own).fit(data)
    assert labels(cautious, data) == [f"k{k}" for k in tilted.argmax(1)]


def test_a_damaged_file_is_refused(db, learner, tmp_path):
    path = tmp_path / "model.json"
    learner.fit(db.read(small(), target="y")).save(path)
    saved = path.read_text()
    for damage in (
        lambda reading: reading["numbers"].pop(),
        lambda reading: reading["numbers"][0].update(spread=0),
        lambda reading: reading["numbers"][0].update(feature=3),
        lambda reading: reading["factors"][1].update(own=[0, 99]),
        lambda reading: reading["factors"][0].update(own=[], feature=-1),
    ):
        document = json.loads(saved)
        damage(document["model"].get("space", document["model"])["reading"])
        path.write_text(json.dumps(document))
        with pytest.raises(sc.SqlclassError, match="damaged"):
            sc.load(path)


@pytest.mark.parametrize(
    ("kind", "settings", "words"),
    [
        (sc.KNN, {"k": 0}, "k must be"),
        (sc.KNN, {"p": 3}, "minkowski"),
        (sc.KNN, {"vote": "loud"}, "vote must be"),
        (sc.KNN, {"task": "regression", "priors": "equal"}, "apply to classes"),
        (sc.NearestCentroid, {"distance": "cosine"}, "distance must be"),
        (sc.Linear, {"labels": ("a", "b")}, "needs task"),
        (sc.Logistic, {"ridge": -1}, "ridge must be"),
    ],
)
def test_bad_settings(kind, settings, words):
    with pytest.raises(sc.SqlclassError, match=words):
        kind(**settings)
