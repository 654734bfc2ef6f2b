import json
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import sqlclass as sc
from sqlclass.trees.orders import covering_orders
from tests import tree_walker
from tests.support import labels, mixed_frame
from tests.trees.checks import assert_counts_match_scoring

CRITERIA = ["entropy", "gini", "error", "gain_ratio", "relative_gain", "chi_square"]


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("learner", [sc.CART, sc.ID3])
def test_sql_agrees_with_growth_and_with_an_independent_scorer(db, tmp_path, learner, criterion):
    seed = CRITERIA.index(criterion)
    data = db.read(mixed_frame(seed, classes=2 + seed % 3), target="y")
    model = learner(criterion=criterion, prune=None, max_depth=5).fit(data)
    assert len(model.leaves) > 3
    assert_counts_match_scoring(model, data)

    model.save(tmp_path / "tree.json")
    saved = json.loads((tmp_path / "tree.json").read_text())["model"]
    fresh = mixed_frame(seed + 100).replace({"colour": {"k": "unseen"}})
    fresh.loc[:9, "skew"] = [np.inf, -np.inf] * 5
    scored = model.predict(db.read(fresh), probabilities=True, leaf=True).df()
    rows = fresh.to_dict("records")
    assert scored.leaf.tolist() == [tree_walker.leaf_of(saved, row) for row in rows]
    assert scored.prediction.tolist() == [tree_walker.label_of(saved, row) for row in rows]
    expected = [tree_walker.probabilities_of(saved, row) for row in rows]
    np.testing.assert_allclose(scored.filter(like="probability_"), expected, rtol=1e-15)


def test_stopping_rules(db):
    data = db.read(mixed_frame(1), target="y")
    for learner in (sc.CART, sc.ID3):
        assert learner(max_depth=2, prune=None).fit(data).depth == 2
        assert min(n.rows for n in learner(min_leaf=9, prune=None).fit(data).nodes) >= 9
        assert (
            min(n.rows for n in learner(min_split=40, prune=None).fit(data).nodes if n.split) >= 40
        )
        gains = [
            n.split.gain for n in learner(min_gain=0.03, prune=None).fit(data).nodes if n.split
        ]
        assert min(gains) >= 0.03
    assert labels(sc.CART(prune=None).fit(data), data) == data.df().y.tolist()


def test_queries_do_not_multiply_with_nodes(db):
    data = db.read(mixed_frame(1, rows=5000), target="y")
    with db.trace() as statements:
        model = sc.CART(max_depth=8, prune=None).fit(data)
    assert len(model.leaves) > 100
    assert len(statements) < 25 + 5 * 8


def test_missing_values_go_to_the_side_that_suits_them(db):
    frame = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6, None, None], "y": list("aabbbbaa")})
    model = sc.CART(prune=None).fit(db.read(frame, target="y"))
    assert model.rules().condition.tolist() == ["x <= 2.5 or missing", "x > 2.5"]


def test_ordinal_levels_stay_in_order(db):
    frame = pd.DataFrame({"size": ["S", "M", "L", "XL"] * 3, "y": ["a", "b", "a", "b"] * 3})
    free = sc.CART(prune=None).fit(db.read(frame, target="y"))
    ordered = db.read(frame, target="y", ordinal={"size": ["XS", "S", "M", "L", "XL"]})
    assert len(free.leaves) == 2
    assert sc.CART(max_depth=1, prune=None).fit(ordered).rules().condition.tolist() == [
        "size = S",
        "size in {M, L, XL}",
    ]
    with pytest.raises(sc.SqlclassError, match="'XL'"):
        sc.CART().fit(ordered.with_roles(ordinal={"size": ["S", "M", "L"]}))


@pytest.mark.parametrize(("categories", "classes"), [(5000, 2), (92, 5)])
def test_many_categories(db, categories, classes):
    random = np.random.default_rng(0)
    codes = random.integers(categories, size=20_000)
    noise = random.integers(classes, size=len(codes))
    target = np.where(random.random(len(codes)) < 0.3, noise, codes % classes)
    frame = pd.DataFrame(
        {"code": [f"p{c}" for c in codes], "x": random.random(len(codes)), "y": target}
    )
    data = db.read(frame, target="y")
    model = sc.CART(max_depth=9, prune=None).fit(data)
    assert_counts_match_scoring(model, data)
    assert np.mean(labels(model, data) == codes % classes) > 0.85


def hard_columns(random, rows):
    plain = random.normal(size=rows)
    return {
        "heavy_tails": random.standard_cauchy(rows),
        "outlier": np.append(plain[:-1], 1e15),
        "code": np.where(random.random(rows) < 0.6, -999_999, plain),
        "shifted": plain + 1e9,
        "decades": 10 ** random.uniform(-8, 8, rows),
        "two_clusters": random.random(rows) + 1e9 * (random.random(rows) < 0.5),
    }


@pytest.mark.parametrize("name", hard_columns(np.random.default_rng(), 1))
def test_bins_follow_the_data(db, name):
    values = hard_columns(np.random.default_rng(5), 120_000)[name]
    frame = pd.DataFrame({"x": values, "y": values > np.quantile(values, 0.7123)})
    data = db.read(frame, target="y")
    model = sc.CART(max_depth=1, prune=None).fit(data)
    assert_counts_match_scoring(model, data)
    assert np.mean(labels(model, data) == frame.y) > 0.9993


@pytest.mark.parametrize("name", ["uniform", "lognormal"])
def test_a_rare_class_at_the_top_of_a_column_is_found(db, name):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(getattr(random, name)(size=(150_000, 2)), columns=["x", "noise"])
    frame["y"] = frame.x > frame.x.quantile(0.9992)
    data = db.read(frame, target="y")
    wrong = labels(sc.CART().fit(data), data) != frame.y
    assert wrong.sum() <= 0.03 * frame.y.sum()


with_bounded_learners = pytest.mark.parametrize(
    ("learner", "classes"),
    [
        (sc.CART(max_depth=5, prune=None), 2),
        (sc.CART(max_depth=4, prune=None, criterion="entropy", min_leaf=40), 3),
        (sc.CART(max_depth=4, prune=None, criterion="error", priors="equal"), 4),
        (sc.ID3(max_depth=3), 5),
        (sc.CART(max_depth=4, prune=None, task="regression"), 2),
    ],
    ids=repr,
)


@with_bounded_learners
@pytest.mark.parametrize("weight", [None, "w"])
def test_the_screen_keeps_the_cuts_of_a_full_search(db, monkeypatch, learner, classes, weight):
    frame = mixed_frame(classes, rows=4000, classes=classes).assign(w=np.arange(4000) % 7 / 3)
    data = db.read(frame, target="skew" if learner.task == "regression" else "y", weight=weight)
    learner = replace(learner, max_bins=60)
    full = learner.fit(data)
    monkeypatch.setattr("sqlclass.trees.screen._CELLS_WORTH_SCREENING", 0)
    with db.trace() as statements:
        assert learner.fit(data) == full
    assert any("hopeful" in sql for sql in statements)


@with_bounded_learners
@pytest.mark.parametrize("weight", [None, "w"])
def test_grouping_sets_count_as_stacked_columns_do(db, monkeypatch, learner, classes, weight):
    frame = mixed_frame(classes, rows=1500, classes=classes).assign(w=np.arange(1500) % 7 / 3)
    data = db.read(frame, target="skew" if learner.task == "regression" else "y", weight=weight)
    learner = replace(learner, max_bins=8)
    stacked = learner.fit(data)
    monkeypatch.setattr("sqlclass.trees.counting._FEW_ROWS", 0)
    monkeypatch.setattr("sqlclass.trees.counting.COLUMNS_AT_ONCE", 3)
    with db.trace() as statements:
        assert learner.fit(data) == stacked
    assert any("grouping sets" in sql for sql in statements)


@pytest.mark.parametrize(
    "learner",
    [
        sc.CART(max_depth=5, max_bins=20),
        sc.CART(max_depth=4, max_bins=20, prune=None, missing="surrogate"),
        sc.C45(max_depth=4, max_bins=20),
        sc.CHAID(max_depth=3),
        sc.QUEST(max_depth=4, max_bins=20, prune=None),
    ],
    ids=repr,
)
def test_an_exit_for_every_code_routes_as_cuts_do(db, monkeypatch, learner):
    data = db.read(mixed_frame(2, rows=1500), target="y")
    monkeypatch.setattr("sqlclass.trees.exits._MOST_EXITS_IN_EVEN_RUNS", 0)
    by_cuts = learner.fit(data)
    monkeypatch.undo()
    monkeypatch.setattr("sqlclass.trees.exits._ROWS_FOR_AN_EXIT", 1e-9)
    with db.trace() as statements:
        assert learner.fit(data) == by_cuts
    assert not any("cuts0" in sql for sql in statements)


@pytest.mark.parametrize("classes", [2, 3, 4, 9])
@pytest.mark.parametrize("most", [7, 2**13 - 1, 2**13, 2**26 - 1, 2**26])
def test_counts_that_share_a_word_stay_apart(db, classes, most):
    # The first class fills nearly all of its bits, and the others show what would spill over.
    counts = [most - classes + 1, *[1] * (classes - 1)] if most >= classes else [1] * classes
    for shift in range(classes):
        frame = pd.DataFrame({"x": "a", "y": range(classes), "f": np.roll(counts, shift)})
        data = db.read(frame, target="y", frequency="f")
        assert sc.crosstab(data, "x").loc["a"].tolist() == frame.f.tolist()


@with_bounded_learners
def test_the_sieve_finds_the_cuts_of_a_full_search(db, monkeypatch, learner, classes):
    frame = mixed_frame(classes, rows=4000, classes=classes).assign(w=np.arange(4000) % 7 / 3)
    data = db.read(frame, target="skew" if learner.task == "regression" else "y", weight="w")
    full = learner.fit(data)
    monkeypatch.setattr("sqlclass.data.encoding._VALUES_WORTH_SIEVING", 100)
    with db.trace() as statements:
        sieved = learner.fit(data)
    pd.testing.assert_frame_equal(sieved.splits(), full.splits(), check_exact=True)
    assert [node.sums for node in sieved.nodes] == [node.sums for node in full.nodes]
    assert any("hopeful" in sql for sql in statements)


@pytest.mark.parametrize("learner", [sc.CART(prune=None, min_leaf=5), sc.CART()], ids=repr)
def test_the_sieve_gives_way_to_exact_codes_as_rows_run_out(db, monkeypatch, learner):
    data = db.read(mixed_frame(3, rows=3000), target="y")
    full = learner.fit(data)
    monkeypatch.setattr("sqlclass.data.encoding._VALUES_WORTH_SIEVING", 4000)
    with db.trace() as statements:
        sieved = learner.fit(data)
    pd.testing.assert_frame_equal(sieved.splits(), full.splits(), check_exact=True)
    searches = sum("with branches" in sql for sql in statements)
    assert 0 < sum("select distinct of_feature" in sql for sql in statements) < searches


def test_mdl_prices_all_the_values_of_a_large_table(db, monkeypatch):
    data = db.read(mixed_frame(1, rows=3000), target="y")
    expected = sc.CART(prune=sc.MDL()).fit(data)
    monkeypatch.setattr("sqlclass.data.encoding._VALUES_WORTH_SIEVING", 100)
    assert sc.CART(prune=sc.MDL()).fit(data) == expected


@pytest.mark.parametrize(
    "learner", [sc.CART(max_depth=5, max_bins=8), sc.C45(max_depth=4)], ids=repr
)
def test_crosstabs_in_batches_give_the_same_tree(db, monkeypatch, learner):
    data = db.read(mixed_frame(0, rows=3000), target="y")
    with db.trace() as whole:
        expected = learner.fit(data)
    monkeypatch.setattr("sqlclass.trees.growth._MOST_BYTES_OF_CROSSTABS", 60_000)
    with db.trace() as in_batches:
        assert learner.fit(data) == expected
    assert len(in_batches) > len(whole)


def test_few_values_stay_exact_on_a_large_table(db):
    values = np.random.default_rng(0).choice([0, 1e-4, 2e-4, 5, 1e9], 110_000)
    data = db.read(pd.DataFrame({"x": values, "y": values == 1e-4}), target="y")
    cuts = [node.split.cuts[0] for node in sc.CART(prune=None).fit(data).nodes if node.split]
    assert sorted(cuts) == [0.5e-4, 1.5e-4]


@pytest.mark.parametrize("learner", [sc.CART, sc.ID3])
def test_derived_counts_are_right(db, learner):
    # With few bins and many rows, the larger child of most splits is found by subtraction.
    data = db.read(mixed_frame(2, rows=20_000, classes=3), target="y")
    model = learner(max_bins=16, max_depth=6, min_split=900, prune=None).fit(data)
    assert_counts_match_scoring(model, data)


@pytest.mark.parametrize("max_bins", ["auto", 12])
@pytest.mark.parametrize("seed", range(2))
def test_same_data_same_model(db, connection, seed, max_bins):
    random = np.random.default_rng(seed)
    frame = mixed_frame(seed).assign(w=random.random(300), f=random.integers(0, 4, 300))
    frame["twin"] = frame.x
    learner = sc.CART(max_bins=max_bins, max_depth=5)
    model = learner.fit(db.read(frame, target="y", weight="w", frequency="f"))
    assert "twin" not in [feature.name for feature in model.used_features]

    connection.execute("set threads = 1")
    repeated = (
        frame.loc[frame.index.repeat(frame.f)].drop(columns="f").sample(frac=1, random_state=1)
    )
    assert learner.fit(db.read(repeated, target="y", weight="w")) == model
    renamed = repeated.rename(columns={"x": "z", "colour": "a"})
    assert learner.fit(db.read(renamed, target="y", weight="w")).nodes == model.nodes


def test_units_change_no_label(db):
    frame = mixed_frame(4)
    rescaled = frame.assign(x=frame.x * 1000 + 1e9, size=frame["size"] / 7)
    one, other = (db.read(table, target="y") for table in (frame, rescaled))
    assert labels(sc.CART().fit(one), one) == labels(sc.CART().fit(other), other)


@pytest.mark.parametrize("categories", range(2, 11))
def test_every_way_to_part_a_few_categories_is_tried(db, categories):
    random = np.random.default_rng(categories)
    counts = random.integers(1, 60, size=(categories, 4))
    cells = [(f"v{v}", k, counts[v, k]) for v in range(categories) for k in range(4)]
    data = db.read(pd.DataFrame(cells, columns=["x", "y", "f"]), target="y", frequency="f")

    def impurity(side):
        return side.sum() - (side**2).sum() / side.sum()

    subsets = [np.array(chosen) for chosen in product([True, False], repeat=categories)][1:-1]
    best = min(impurity(counts[one].sum(0)) + impurity(counts[~one].sum(0)) for one in subsets)
    leaves = sc.CART(max_depth=1, prune=None).fit(data).nodes[1:]
    assert sum(impurity(np.array(leaf.sums)) for leaf in leaves) == pytest.approx(best, abs=1e-9)
    orders = covering_orders(categories)
    starts = {frozenset(order[:end]) for order in orders for end in range(1, categories)}
    assert len(starts) == 2 ** (categories - 1) - 1
