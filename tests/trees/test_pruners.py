import math
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sqlclass as sc
from tests.support import labels, mixed_frame, textbook
from tests.trees.checks import assert_counts_match_scoring


@pytest.fixture
def contracts(db):
    return textbook(db, "labour_branch_counts", "contract")


def generalised_error(model, penalty):
    errors = sum(model.nodes[leaf].rows - max(model.nodes[leaf].sums) for leaf in model.leaves)
    return (errors + penalty * len(model.leaves)) / model.rows


def test_textbook_generalised_errors(db, contracts):
    long_hours = contracts.where("working_hours = 'gt36'")
    whole = sc.ID3(first_split="working_hours").fit(contracts)
    trees = [
        sc.ID3().fit(long_hours),
        sc.ID3(max_depth=0).fit(long_hours),
        whole,
        whole.cut_off(0),
        sc.ID3(min_split=6).fit(textbook(db, "purchase_survey", "purchase")),
    ]
    assert [len(tree.leaves) for tree in trees] == [3, 1, 4, 1, 6]
    for penalty, expected in [
        (0.2, [0.4, 0.3714, 0.425, 0.3875, 0.26]),
        (0.5, [0.4643, 0.3929, 0.5, 0.4063, 0.35]),
    ]:
        assert [generalised_error(tree, penalty) for tree in trees] == pytest.approx(
            expected, abs=1e-4
        )


@pytest.mark.parametrize(
    "pruner", [sc.LeafPenalty(1e-6), sc.LeafPenalty(0.2), sc.ChiSquare()], ids=repr
)
def test_textbook_branch_collapses(contracts, pruner):
    for model in (sc.ID3(prune=pruner).fit(contracts), sc.ID3().fit(contracts).prune(pruner)):
        assert (model.rules().prediction.tolist(), model.nodes[0].sums) == (["bad"], (10, 6))


def test_textbook_chi_squares(contracts):
    hours = sc.split_scores(contracts).iloc[0]
    plan = sc.split_scores(contracts.where("working_hours = 'gt36'")).iloc[1]
    found = [[row.chi_square, row.df, row.p_value] for row in (hours, plan)]
    np.testing.assert_allclose(found, [[0.1524, 1, 0.6963], [0.2074, 2, 0.9015]], atol=1e-4)


def every_pruning(nodes, at=0):
    """Each way to prune, as its list of leaves."""
    yield [at]
    if nodes[at].children:
        for parts in product(*(every_pruning(nodes, child) for child in nodes[at].children)):
            yield [leaf for part in parts for leaf in part]


@pytest.mark.parametrize("seed", range(3))
def test_leaf_penalty_and_reduced_error_find_the_best_pruning(db, seed):
    train, validation = (db.read(mixed_frame(seed + more), target="y") for more in (0, 50))
    full = sc.CART(max_depth=4, prune=None).fit(train)
    errors = [node.rows - max(node.sums) for node in full.nodes]
    best = min(sum(errors[leaf] + 1.5 for leaf in leaves) for leaves in every_pruning(full.nodes))
    assert generalised_error(full.prune(sc.LeafPenalty(1.5)), 1.5) == pytest.approx(best / 300)

    scored = full.predict(validation, leaf=True).df()
    under = {at: set(max(every_pruning(full.nodes, at), key=len)) for at in range(len(full.nodes))}
    wrong = {
        at: (scored.leaf.isin(under[at]) & (scored.y != full.prediction_at(at))).sum()
        for at in under
    }
    best = min((sum(map(wrong.get, leaves)), len(leaves)) for leaves in every_pruning(full.nodes))
    model = sc.CART(max_depth=4, prune=sc.ReducedError(validation)).fit(train)
    assert ((labels(model, validation) != scored.y).sum(), len(model.leaves)) == best


def test_chi_square_leaves_only_significant_last_splits(db):
    model = sc.CART(prune=sc.ChiSquare(0.001)).fit(db.read(mixed_frame(0), target="y"))
    last = [
        [model.nodes[c].sums for c in n.children]
        for n in model.nodes
        if n.children and set(n.children) <= set(model.leaves)
    ]
    assert last
    assert all(stats.chi2_contingency(table, correction=False).pvalue <= 0.001 for table in last)


def test_mdl_splits_when_that_saves_bits(db):
    def bits(*counts):
        rows = sum(counts)
        return (
            1 + rows * stats.entropy(counts, base=2) + math.log2(rows / 2) / 2 + math.log2(math.pi)
        )

    verdicts = []
    for most in range(12, 20):
        frame = pd.DataFrame(
            {"x": [0, 0, 1, 1], "y": list("abab"), "n": [most, 20 - most, 20 - most, most]}
        )
        model = sc.CART(prune=sc.MDL()).fit(db.read(frame, target="y", frequency="n"))
        verdicts.append(1 + 2 * bits(most, 20 - most) < bits(20, 20))
        assert model.depth == verdicts[-1]
    assert len(set(verdicts)) == 2


@pytest.mark.parametrize("learner", [sc.CART, sc.ID3])
def test_public_grows_less_and_ends_in_the_same_tree(db, learner):
    data = db.read(mixed_frame(1, rows=600), target="y")
    trees, statements = [], []
    for public in (True, False):
        with db.trace() as run:
            trees.append(learner(prune=sc.MDL(public)).fit(data).nodes)
        statements.append(len(run))
    assert trees[0] == trees[1]
    assert len(trees[0]) > 3
    assert statements[0] < statements[1]


@pytest.mark.parametrize(
    "pruner", [sc.CostComplexity(0.02), sc.Pessimistic(0.02), sc.MDL()], ids=repr
)
@pytest.mark.parametrize("learner", [sc.ID3, sc.C45, sc.CART, sc.CHAID, sc.QUEST])
def test_any_pruner_on_any_tree(db, learner, pruner):
    data = db.read(mixed_frame(1, rows=500, missing=0), target="y")
    full, pruned = (learner(max_depth=4, prune=one).fit(data) for one in (None, pruner))
    assert 1 < len(pruned.leaves) < len(full.leaves)
    assert_counts_match_scoring(pruned, data)


def test_regression_pruning(db):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((1200, 2)), columns=["x", "noise"])
    frame["y"] = 1e6 + 30 * (frame.x > 0.5) + 10 * random.normal(size=1200)
    train, validation = db.read(frame, target="y").split(0.3)
    for pruner in (
        sc.CostComplexity(),
        sc.ChiSquare(1e-6),
        sc.LeafPenalty(3000),
        sc.ReducedError(validation),
    ):
        model = sc.CART(task="regression", max_depth=3, min_leaf=30, prune=pruner).fit(train)
        assert len(model.leaves) <= 4
        assert model.nodes[0].split.cuts[0] == pytest.approx(0.5, abs=0.01)
    # The noise is 100 of a variance of 325, and a squared normal error has a spread of sqrt(2).
    (step,) = sc.CART(task="regression").fit(train).cp_table().query("chosen").itertuples()
    assert step.validation_risk == pytest.approx(100 / 325, abs=0.04)
    assert step.validation_se == pytest.approx(step.validation_risk * math.sqrt(2 / 840), rel=0.15)
    with pytest.raises(sc.SqlclassError, match="regression tree"):
        model.prune(sc.MDL())


@pytest.mark.parametrize("pruner", [sc.Pessimistic(), sc.MDL(public=False)], ids=repr)
def test_a_pruner_that_needs_classes_is_refused_before_any_query(db, pruner):
    data = db.read(mixed_frame(0), target="skew")
    with db.trace() as statements, pytest.raises(sc.SqlclassError, match="regression tree"):
        sc.CART(task="regression", prune=pruner).fit(data)
    assert not statements
