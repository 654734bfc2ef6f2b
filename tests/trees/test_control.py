"""What an analyst can tell a tree, and do to it."""

from decimal import Decimal
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

import sqlclass as sc
from tests.support import labels, mixed_frame, textbook
from tests.trees.checks import assert_counts_match_scoring

every_learner = pytest.mark.parametrize("learner", [sc.ID3, sc.C45, sc.CART, sc.CHAID, sc.QUEST])


@pytest.fixture
def data(db):
    return db.read(mixed_frame(0, rows=500, missing=0), target="y")


@every_learner
@pytest.mark.parametrize(
    ("first_split", "first_branch"),
    [
        ("flag", "flag = false"),
        (("skew", 1.234), "skew <= 1.234"),
        (("size", 3), "size <= 3"),
        (("colour", ["b", "r"]), "colour in {b, r}"),
    ],
)
def test_forcing_the_first_split(data, learner, first_split, first_branch):
    model = learner(first_split=first_split, max_depth=2, max_bins=8).fit(data)
    assert model.condition_at(1) == first_branch
    assert_counts_match_scoring(model, data)


@every_learner
@pytest.mark.parametrize(
    ("x", "cut"), [("i * 1234.5e0 - 5e5", 777.25), ("date '2020-01-01' + i::int", "2021-03-04")]
)
def test_a_column_is_split_again_below_its_forced_cut(db, learner, x, cut):
    data = db.query(f"select {x} as x, i // 200 as y from range(1000) t(i)", target="y")
    model = learner(first_split=("x", cut), max_depth=3, max_bins=10, prune=None).fit(data)
    assert model.condition_at(1) == f"x <= {cut}"
    assert len(model.leaves) >= 5
    assert_counts_match_scoring(model, data)


@pytest.mark.parametrize("cut", [1.5, "1.5", Decimal("1.5"), np.float32(1.5)], ids=repr)
def test_a_forced_cut_between_whole_numbers_is_not_rounded(db, cut):
    data = db.query("select i % 4 as x, i % 3 as y from range(60) t(i)", target="y")
    model = sc.CART(first_split=("x", cut), max_depth=1).fit(data)
    assert model.rules().rows.tolist() == [30, 30]
    with pytest.raises(sc.SqlclassError, match="no column"):
        sc.crosstab(data, ["x"])


@pytest.mark.parametrize("cp", [None, 0.5])
def test_the_cp_table_starts_at_the_forced_split(data, cp):
    model = sc.CART(first_split="flag", prune=sc.CostComplexity(cp)).fit(data)
    table = model.cp_table()
    assert table.leaves.iloc[0] == 2
    assert table.leaves[table.chosen].tolist() == [len(model.leaves)]


def test_a_forced_split_outlasts_pruning(db):
    data = db.query(
        "select date '2024-01-01' + i::int as day, i % 2 as y from range(60) t(i)", target="y"
    )
    model = sc.CART(first_split=("day", "2024-01-10"), prune=sc.CostComplexity(0.5)).fit(data)
    assert model.rules().rows.tolist() == [10, 50]
    with pytest.raises(sc.SqlclassError, match="does not part the rows"):
        sc.CART(first_split=("day", "2030-01-01")).fit(data)
    with pytest.raises(sc.SqlclassError, match="Cannot cut 'day'"):
        sc.CART(first_split=("day", "soon")).fit(data)


def test_cutting_off_and_regrowing(data):
    learner = sc.CART(max_depth=3, prune=None)
    model = learner.fit(data)
    right = model.nodes[0].children[1]
    stump = model.cut_off(1, right)
    assert stump.nodes == sc.CART(max_depth=1, prune=None).fit(data).nodes
    below = sc.CART(max_depth=2, prune=None)
    assert stump.regrow(2, data, below).regrow(1, data, below).nodes == model.nodes
    mixed = model.regrow(1, data, sc.ID3(max_depth=1, first_split="colour"))
    assert len(mixed.nodes[1].children) == 5
    assert_counts_match_scoring(mixed, data)
    with pytest.raises(sc.SqlclassError, match="A node's id"):
        model.cut_off(99)


def test_regrowing_a_regression_tree(data):
    data = data.with_roles(target="x")
    stump, deeper = (sc.CART(task="regression", max_depth=depth, prune=None) for depth in (1, 2))
    assert_counts_match_scoring(stump.fit(data).regrow(1, data, deeper), data)


def test_regression_equals_scikit_learn(db):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(800, 3)).astype(np.float32), columns=list("abc"))
    target, weights = frame.a * frame.b + random.normal(size=800), random.uniform(0.5, 2, 800)
    theirs = DecisionTreeRegressor(max_depth=5, min_samples_leaf=9).fit(frame, target, weights)
    data = db.read(frame.assign(y=target + 1e6, w=weights), target="y", weight="w")
    ours = sc.CART(task="regression", max_depth=5, min_leaf=9, prune=None).fit(data)
    np.testing.assert_allclose(np.array(labels(ours, data)) - 1e6, theirs.predict(frame), atol=1e-8)


def test_twoing_by_its_formula(db):
    frame = mixed_frame(0, classes=4)[["size", "y"]]

    def twoing(cut):
        left = frame["size"] <= cut
        shares = pd.crosstab(left, frame.y, normalize="index")
        return left.mean() * (1 - left.mean()) / 4 * shares.diff().iloc[1].abs().sum() ** 2

    best = max(np.arange(11) + 0.5, key=twoing)
    split = (
        sc.CART(criterion="twoing", max_depth=1, prune=None)
        .fit(db.read(frame, target="y"))
        .nodes[0]
        .split
    )
    assert (split.cuts[0], split.gain) == (best, pytest.approx(twoing(best)))


@every_learner
def test_a_monotonic_feature_never_lowers_the_score(db, learner):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.random(1500), "z": random.integers(4, size=1500)})
    chance = 0.1 + 0.7 * frame.x - 0.5 * frame.x.between(0.6, 0.8) * (frame.z < 3) + 0.05 * frame.z
    data = db.read(frame.assign(y=random.random(1500) < chance), target="y")
    grid = db.read(pd.DataFrame(product(range(4), np.linspace(0, 1, 200)), columns=["z", "x"]))

    def steps(**settings):
        model = learner(max_depth=4, min_leaf=20, prune=None, **settings).fit(data)
        return np.diff(
            model.predict(grid, probabilities=True).df().probability_true.to_numpy().reshape(4, -1)
        )

    assert steps().min() < 0 or learner is sc.C45  # C4.5 drops splits that change no label
    rising = steps(monotonic={"x": "increasing"})
    assert rising.min() == 0 < rising.max()
    assert steps(monotonic={"x": "decreasing"}).max() == 0


@every_learner
def test_costs_and_priors_move_labels_and_probabilities(db, learner):
    frame = pd.DataFrame({"c": list("ppqq"), "y": list("abab"), "n": [90, 10, 60, 40]})
    data, both = db.read(frame, target="y", frequency="n"), db.query("select unnest(['p', 'q']) c")
    plain = learner(prune=sc.ChiSquare()).fit(data)
    costly = learner(prune=sc.ChiSquare(), costs={("b", "a"): 2}).fit(data)
    assert (labels(plain, both), labels(costly, both)) == (["a", "a"], ["a", "b"])
    even = learner(prune=sc.ChiSquare(), priors="equal").fit(data).predict(both, probabilities=True)
    assert even.df().probability_b.tolist() == pytest.approx([0.2 / (0.2 + 0.6), 0.8 / (0.8 + 0.4)])


def test_gains_by_leaf(db):
    survey = textbook(db, "purchase_survey", "purchase", features="credit")
    gains = sc.ID3(profits={"Yes": 10, "No": -4}).fit(survey).gains()
    assert gains.condition.tolist() == ["credit = Good", "credit = Fair", "credit = Bad"]
    assert set(gains.positive) == {"Yes"}
    assert gains.response.tolist() == pytest.approx([4 / 6, 4 / 11, 0])
    assert gains.lift.tolist() == pytest.approx([4 / 6 / 0.4, 4 / 11 / 0.4, 0])
    assert gains.cumulative_captured.tolist() == pytest.approx([0.5, 1, 1])
    assert gains.cumulative_profit.tolist() == pytest.approx([32, 44, 32])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"priors": {"k0": 1}}, "gives nothing for 'k1'"),
        ({"costs": {("k0", "k2"): 1}}, "no class 'k2'"),
        ({"costs": [[0, -1], [1, 0]]}, "at least 0"),
        ({"monotonic": {"colour": "increasing"}}, "has no order"),
        ({"monotonic": {"x": "up"}}, "'increasing'"),
        ({"first_split": "y"}, "not among the features"),
        ({"task": "regression"}, "numeric target"),
    ],
)
def test_bad_settings(data, settings, message):
    with pytest.raises(sc.SqlclassError, match=message):
        sc.CART(**settings).fit(data)


def test_a_rule_set_finds_the_short_rules_behind_a_tree(db, tmp_path):
    frame = pd.DataFrame(list(product([False, True], repeat=4)) * 10, columns=list("abcd"))
    frame["y"] = (frame.a & frame.b) | (frame.c & frame.d)
    data = db.read(frame, target="y")
    tree = sc.C45().fit(data)
    tree.rule_set(data).save(tmp_path / "rules.json")
    rules = sc.load(tmp_path / "rules.json")
    assert max(tree.rules().condition.str.count("AND")) == 3
    assert set(rules.rules().condition[:-1].str.count("AND")) == {1}
    assert len(rules.rules()) < len(tree.leaves)
    scored = rules.predict(data, leaf=True, probabilities=True).df()
    assert scored.prediction.tolist() == frame.y.tolist()
    assert scored.leaf.value_counts().sort_index().tolist() == rules.rules().rows.tolist()
    assert str(rules).splitlines()[-1].split()[1] == "ELSE"
