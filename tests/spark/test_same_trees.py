"""The same rows give the same tree on Spark as on DuckDB."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import sqlclass as sc
from tests.support import AWKWARD_NAMES, AWKWARD_VALUES, mixed_frame

pytestmark = pytest.mark.xdist_group("spark")


def assert_same_tree(learner, on_spark, on_duckdb):
    model = learner.fit(on_spark)
    assert model == learner.fit(on_duckdb)
    assert len(model.leaves) > 1
    return model


def assert_same_labels(model, on_spark, on_duckdb):
    found, expected = (model.predict(data).df().iloc[:, -1] for data in (on_spark, on_duckdb))
    assert found.tolist() == expected.tolist()


@pytest.mark.parametrize("max_bins", [None, 16], ids=["exact", "binned"])
def test_default_cart_deals_the_same_folds(both, max_bins):
    frame = mixed_frame(1, rows=200)
    frame["size"] = frame["size"].mask(frame.index % 7 == 0)
    data = both(frame[["size", "colour", "x", "y"]].round(0 if max_bins is None else 3), target="y")
    assert_same_tree(sc.CART(max_depth=2, max_bins=max_bins), *data)


@pytest.mark.usefixtures("as_if_large")
def test_compiled_queries_over_shuffled_partitions(cluster, db):
    frame = mixed_frame(2, rows=3000)
    shuffled = cluster.query(
        f"select /*+ repartition(3) */ * from {cluster.read(frame).source.relation.name}",
        target="y",
    )
    learner = sc.CART(max_depth=2, max_bins=16, prune=None)
    with cluster.trace() as statements:
        assert_same_tree(learner, shuffled, db.read(frame, target="y"))
    assert any("derivations" in sql for sql in statements)


def test_weights_and_frequencies(both):
    random = np.random.default_rng(3)
    frame = mixed_frame(3, rows=120).assign(w=random.random(120), f=random.integers(0, 9, 120))
    assert_same_tree(sc.CART(max_depth=1), *both(frame, target="y", weight="w", frequency="f"))


def test_many_classes_and_categories(both):
    frame = mixed_frame(4, rows=400, classes=12)
    frame["band"] = "b" + (frame["size"] * 2 + frame.flag).astype(str)
    data = both(frame, target="y", features=["band", "colour"])
    assert_same_tree(sc.CART(max_depth=1, prune=None), *data)


def test_more_features_than_spark_can_group_by(both):
    frame = pd.DataFrame(np.random.default_rng(5).integers(0, 3, (80, 70))).add_prefix("f")
    frame["y"] = frame.f69 > 0
    model = assert_same_tree(sc.ID3(max_depth=1), *both(frame, target="y"))
    assert [feature.name for feature in model.used_features] == ["f69"]


def test_routing_by_a_join(both, monkeypatch):
    monkeypatch.setattr("sqlclass.trees.routing._MOST_EXITS_OF_A_FEATURE", 0)
    data = both(mixed_frame(6), target="y", features=["colour", "flag"])
    assert_same_tree(sc.CART(max_depth=2, prune=None), *data)


def test_every_ordered_type_in_a_zone_with_summer_time(both, spark):
    steps = np.arange(60)
    # 02:30 on this day never showed on a clock in Berlin.
    times = pd.Timestamp("2024-03-31 02:00:00.000001") + pd.to_timedelta(steps, unit="min")
    columns = {
        "day": [dt.date(1960, 1, 1) + dt.timedelta(days=int(step) * 400) for step in steps],
        "price": [Decimal(int(step) * 7 - 100).scaleb(-2) for step in steps],
        "local": times.as_unit("us"),
        "instant": times.as_unit("us").tz_localize("UTC"),
        "huge": steps + 2**60,
        "single": (steps / 10).astype("float32"),
        "wild": np.where(steps % 9 == 0, np.inf, steps * 1e-7),
    }
    frame = pd.DataFrame(columns | {"y": (steps > 30).astype(int)})
    spark.conf.set("spark.sql.session.timeZone", "Europe/Berlin")
    try:
        data = both(frame, target="y")
        # One search finds every column's cut.
        pd.testing.assert_frame_equal(*(sc.split_scores(one) for one in data))
        for name in columns:
            assert_same_labels(sc.ID3(max_depth=1).fit(data[1].with_roles(features=name)), *data)
        line = sc.Linear(task="regression").fit(data[1].with_roles(features=["local", "day"]))
        found, expected = (line.predict(one).df().prediction.tolist() for one in data)
        assert found == pytest.approx(expected)
        exported = spark.sql(line.to_sql("spark", table=data[0].source.relation.name))
        assert [row.prediction for row in exported.collect()] == pytest.approx(expected)
    finally:
        spark.conf.set("spark.sql.session.timeZone", "UTC")


def test_awkward_names_and_values(both):
    values = [*AWKWARD_VALUES, "${spark.app.name}", "a\\u0041", "tab\t\r"]
    names = [*AWKWARD_NAMES, "a`b"]
    frame = pd.DataFrame({name: [1, 2] * len(values) for name in names})
    frame["${x}"] = frame["${y}"] = values * 2
    data = both(frame, target="${y}")
    model = assert_same_tree(sc.ID3(), *data)
    assert model.predict(data[0]).df()["prediction_1"].tolist() == values * 2


def test_crosstab_and_split_scores(both):
    on_spark, on_duckdb = both(mixed_frame(7, classes=3), target="y")
    pd.testing.assert_frame_equal(sc.crosstab(on_spark, "colour"), sc.crosstab(on_duckdb, "colour"))
    pd.testing.assert_frame_equal(sc.split_scores(on_spark), sc.split_scores(on_duckdb))


def test_exact_cuts_of_a_large_table(both, cluster, monkeypatch):
    monkeypatch.setattr("sqlclass.data.encoding._VALUES_WORTH_SIEVING", 1000)
    data = both(mixed_frame(8, rows=3000)[["x", "skew", "y"]], target="y")
    with cluster.trace() as statements:
        assert_same_tree(sc.CART(max_depth=1, max_bins=None, prune=None), *data)
    assert any("wanted" in sql for sql in statements)


@pytest.mark.parametrize("classes", [2, 5])
def test_screened_cuts(both, cluster, monkeypatch, classes):
    monkeypatch.setattr("sqlclass.trees.screen._CELLS_WORTH_SCREENING", 0)
    data = both(mixed_frame(9, rows=2000, classes=classes), target="y")
    with cluster.trace() as statements:
        assert_same_tree(sc.CART(max_depth=1, max_bins=40, prune=None), *data)
    assert any("within" in sql for sql in statements)
