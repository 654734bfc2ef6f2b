import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2, chi2_contingency

import sqlclass as sc
from sqlclass.selection.accuracy import HeldOutJudge
from sqlclass.selection.search import search
from tests.support import mixed_frame, textbook, working_tables

DIRECTIONS = ["forward", "backward", "stepwise"]


def planted(rows=600, seed=0):
    """The class is the pair (a, b). `twin` repeats `a`, and `echo` is the class with noise."""
    random = np.random.default_rng(seed)
    a, b, noise = random.integers(2, size=(3, rows))
    y = 2 * a + b
    echo = np.where(random.random(rows) < 0.7, y, random.integers(4, size=rows))
    columns = {"noise": noise, "a": a, "twin": a, "echo": echo, "b": b, "y": y}
    return pd.DataFrame(columns).astype(str)


@pytest.mark.parametrize("criterion", ["accuracy", "chi_square"])
@pytest.mark.parametrize("direction", ["backward", "stepwise"])
def test_it_finds_the_planted_features(db, criterion, direction):
    data = db.read(planted(), target="y")
    before = working_tables(db.engine.connection)
    selector = sc.SelectFeatures(sc.NaiveBayes(), criterion=criterion, direction=direction)
    found = selector.search(data)
    assert found.features == ["a", "b"]
    assert [one.name for one in found.model.features] == ["a", "b"]
    assert working_tables(db.engine.connection) == before


def test_forward_search_keeps_what_stepwise_drops(db):
    selector = sc.SelectFeatures(sc.NaiveBayes(), criterion="chi_square")
    found = selector.search(db.read(planted(), target="y"))
    assert found.features == ["a", "echo", "b"]
    assert found.history.feature[0] == "echo"


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize(
    "learner", [sc.NaiveBayes(), sc.NaiveBayes(laplace=0, numeric="discretised", costs={"k0": 2})]
)
def test_the_naive_bayes_shortcut_equals_cross_validation(db, learner, direction):
    frame = mixed_frame(1, rows=120, classes=3).assign(w=np.arange(120) % 3)
    data = db.read(frame, target="y", weight="w")
    found = sc.SelectFeatures(learner, direction=direction, folds=3, seed=4).search(data)
    again = sc.cross_validate(learner, data.with_roles(features=found.features), 3, seed=4)
    assert found.history.accuracy.iloc[-1] == pytest.approx(again.accuracy)
    assert found.model == learner.fit(data.with_roles(features=found.features))


def test_naive_bayes_takes_one_query_for_each_step(db):
    data, queries = db.read(planted(), target="y"), []
    db.engine.listeners.append(queries.append)
    sizes = []
    for most in (1, 2):
        queries.clear()
        sc.SelectFeatures(sc.NaiveBayes(), max_features=most).fit(data)
        sizes.append(len(queries))
    assert sizes[1] == sizes[0] + 1


def test_any_learner_and_a_fold_column(db, tmp_path):
    frame = planted(80).drop(columns=["echo", "twin"]).assign(fold=np.arange(80) % 2)
    model = sc.SelectFeatures(sc.ID3(), folds="fold").fit(db.read(frame, target="y"))
    assert [one.name for one in model.features] == ["a", "b"]
    model.save(tmp_path / "m.json")
    assert sc.load(tmp_path / "m.json") == model


def test_regression_is_judged_by_rmse(db):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 4)), columns=list("abcy"))
    data = db.read(frame.assign(y=3 * frame.c - frame.a + frame.y / 10), target="y")
    found = sc.SelectFeatures(sc.Linear(task="regression"), folds=2, min_gain=0.05).search(data)
    assert found.history.feature.tolist() == ["c", "a"]
    assert found.history.rmse.iloc[-1] < 0.15


def test_it_can_itself_be_cross_validated(db):
    selector = sc.SelectFeatures(sc.NaiveBayes(), direction="backward", folds=2)
    assert sc.cross_validate(selector, db.read(planted(200), target="y"), 2).accuracy == 1


def test_chi_square_matches_scipy(db):
    frame = planted(seed=1)[["a", "echo", "y"]]
    frame.loc[::7, "a"] = None
    selector = sc.SelectFeatures(sc.NaiveBayes(), criterion="chi_square")
    first, second = selector.search(db.read(frame, target="y")).history.itertuples()
    alone = chi2_contingency(pd.crosstab(frame.echo, frame.y), correction=False)
    assert (first.chi_square, first.df) == (pytest.approx(alone.statistic), alone.dof)
    statistic = df = 0
    for _, rows in frame.fillna("missing").groupby("echo"):
        test = chi2_contingency(pd.crosstab(rows.a, rows.y), correction=False)
        statistic += test.statistic * (len(rows) - 1) / len(rows)
        df += test.dof
    assert (second.chi_square, second.df) == (pytest.approx(statistic), df)
    assert np.log(second.p_value) == pytest.approx(chi2.logsf(statistic, df))


def test_chi_square_with_too_many_combinations_to_pack(db, monkeypatch):
    data = db.read(mixed_frame(3, classes=3), target="y")
    selector = sc.SelectFeatures(sc.NaiveBayes(), criterion="chi_square", direction="backward")
    packed = selector.search(data).history
    monkeypatch.setattr("sqlclass.selection.chi_square._MOST_CELLS", 0)
    pd.testing.assert_frame_equal(selector.search(data).history, packed)


def test_a_frequency_is_repeated_rows(db):
    frame = planted(300)
    counted = db.read(frame.value_counts().reset_index(), target="y", frequency="count")
    selector = sc.SelectFeatures(sc.NaiveBayes(), criterion="chi_square", direction="stepwise")
    expected = selector.search(db.read(frame, target="y")).history
    pd.testing.assert_frame_equal(selector.search(counted).history, expected)


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_max_features(db, direction):
    selector = sc.SelectFeatures(sc.NaiveBayes(), direction=direction, max_features=1)
    found = selector.search(textbook(db, "exercise_ab", "label"))
    assert found.features == ["b"]
    assert "Chosen: 'b'" in str(found)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("direction", DIRECTIONS)
def test_a_search_ends_where_no_single_move_pays(direction, seed):
    random, ratings = np.random.default_rng(seed), {}

    def rate(subsets):
        return [ratings.setdefault(subset, random.integers(9) / 9) for subset in subsets]

    chosen = list(search(HeldOutJudge(rate, "accuracy", 0), "abcde", direction, 5))[-1].chosen
    (final,) = rate([chosen])
    if direction != "backward":
        assert all(other <= final for other in rate([chosen | {name} for name in "abcde"]))
    if direction != "forward" and len(chosen) > 1:
        assert all(other < final for other in rate([chosen - {name} for name in chosen]))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learner": sc.NaiveBayes}, "Expected a learner"),
        ({"direction": "up"}, "direction must be one of"),
        ({"criterion": "gini"}, "criterion must be one of"),
        ({"folds": 1}, "folds"),
        ({"alpha": 0}, "alpha"),
        ({"max_features": 0}, "max_features"),
        ({"learner": sc.Linear(task="regression"), "criterion": "chi_square"}, "needs classes"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(sc.SqlclassError, match=message):
        sc.SelectFeatures(**{"learner": sc.NaiveBayes()} | settings)
