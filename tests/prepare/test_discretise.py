import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.tree import DecisionTreeClassifier

import sqlclass as sc
from tests.prepare.support import change_of, fitted, known, prepared
from tests.support import mixed_frame, textbook


@pytest.mark.parametrize("criterion", ["entropy", "gini"])
def test_the_textbook_best_boundary(db, criterion):
    data = textbook(db, "income_purchase", "purchase")
    step = sc.Discretise("best_boundary", criterion=criterion)
    assert prepared(data, step).income.tolist() == ["up to 200"] * 6 + ["over 200"] * 4
    three = sc.Discretise("best_boundary", bins=3, criterion=criterion)
    assert change_of(data, three, "income").cuts == (170, 200)


def test_best_boundaries_agree_with_a_best_first_tree(db):
    frame = mixed_frame(5)
    rows = frame.dropna(subset="x")
    peer = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=5).fit(rows[["x"]], rows.y)
    step = sc.Discretise("best_boundary", bins=5, columns="x")
    expected = sorted(peer.tree_.threshold[peer.tree_.feature == 0])
    assert change_of(db.read(frame, target="y"), step, "x").cuts == pytest.approx(expected, 1e-5)


def fayyad_irani(x, y):
    def bits(labels):
        return entropy(np.bincount(labels), base=2)

    def left_over(cut):
        return sum(side.mean() * bits(y[side]) for side in (x <= cut, x > cut))

    values = np.unique(x)
    if len(values) < 2:
        return []
    cut = min((values[1:] + values[:-1]) / 2, key=left_over)
    sides = (x <= cut, x > cut)
    delta = math.log2(3 ** len(set(y)) - 2) - len(set(y)) * bits(y)
    delta += sum(len(set(y[side])) * bits(y[side]) for side in sides)
    if bits(y) - left_over(cut) <= (math.log2(len(y) - 1) + delta) / len(y):
        return []
    return [*fayyad_irani(x[sides[0]], y[sides[0]]), cut, *fayyad_irani(x[sides[1]], y[sides[1]])]


@pytest.mark.parametrize("seed", range(3))
def test_mdl_agrees_with_the_published_rule(db, seed):
    random = np.random.default_rng(seed)
    x, noise = random.random((2, 400)).round(2)
    y = np.where(random.random(400) < 0.15, random.integers(0, 3, 400), (x * 4).astype(int) % 3)
    data = db.read(pd.DataFrame({"x": x, "noise": noise, "y": y}), target="y")
    ((of_x, of_noise),) = fitted(data, sc.Discretise("mdl")).stages
    assert len(of_x.cuts) >= 3
    assert of_x.cuts == pytest.approx(fayyad_irani(x, y))
    assert list(of_noise.cuts) == fayyad_irani(noise, y) == []


def test_mdl_follows_a_long_chain_of_cuts(db):
    data = db.query("select i // 200 as x, x % 2 as y from range(2000) t(i)", target="y")
    assert change_of(data, sc.Discretise("mdl"), "x").cuts == tuple(np.arange(9) + 0.5)


def test_equal_width_and_frequency_agree_with_pandas(db):
    frame = mixed_frame(6, rows=200, missing=0)
    data = db.read(frame, target="y")
    for method, peer, name in [
        ("equal_width", pd.cut, "x"),
        ("equal_width", pd.cut, "size"),
        ("equal_frequency", pd.qcut, "x"),
    ]:
        model = fitted(data, sc.Discretise(method, bins=5, columns=name))
        levels = model.stages[0][0].levels
        found = [levels.index(level) for level in model.prepare(data).df()[name]]
        assert found == peer(frame[name], 5, labels=False).tolist()


def test_equal_frequency_keeps_ties_together_and_few_values_apart(db):
    frame = pd.DataFrame({"top": [1, 2, 3] + [9] * 97, "few": [0] * 98 + [1, 2], "y": "a"})
    ((top, few),) = fitted(db.read(frame, target="y"), sc.Discretise(bins=3)).stages
    assert (top.cuts, few.cuts) == ((6,), (0.5, 1.5))


def test_each_bound_belongs_to_one_bin_and_missing_to_none(db):
    data = db.query("select unnest([10, 20, 25, 'nan'::double, null]) as x, 1 as y", target="y")
    found = prepared(data, sc.Discretise(cuts=[20, 10]))
    assert known(found.x) == ["up to 10", "over 10 to 20", "over 20", None, None]


@pytest.mark.parametrize("method", ["equal_width", "equal_frequency", "best_boundary"])
def test_dates_and_decimals(db, method):
    data = db.query(
        """select date '2024-01-01' + i::int as day, (i / 10)::decimal(5, 2) as price,
        timestamp '2024-01-01' + to_microseconds(i) as moment, i < 5 as y from range(10) t(i)""",
        target="y",
    )
    found = prepared(data, sc.Discretise(method, bins=2))
    assert found.day.tolist() == ["up to 2024-01-05"] * 5 + ["over 2024-01-05"] * 5
    assert found.price.tolist() == ["up to 0.45"] * 5 + ["over 0.45"] * 5
    assert found.moment.str.startswith("up to").tolist() == found.y.tolist()


def test_bins_of_long_fractions_get_short_names(db):
    data = db.read(pd.DataFrame({"x": [1 / 7, 1 / 3] * 5, "y": list("ab") * 5}), target="y")
    model = sc.Pipeline(sc.Discretise(bins=2), sc.ID3()).fit(data)
    assert model.prepare(data).df().x.tolist() == ["up to 0.24", "over 0.24"] * 5
