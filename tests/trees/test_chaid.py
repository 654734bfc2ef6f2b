import math
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sqlclass as sc
from sqlclass.trees.merging import Merger, Scale, log_bonferroni
from sqlclass.trees.significance import Statistics, evidence_bounds
from tests.support import mixed_frame, public_set, reference
from tests.trees.checks import assert_counts_match_scoring


def groups_of(model, node=0):
    split = model.nodes[node].split
    values = model.features[split.feature].values
    groups = [[values[code] for code in group] for group in split.groups] + [[]]
    groups[split.missing] += ["<missing>"] * split.saw_missing
    return sorted(sorted(map(str, group)) for group in groups if group)


def reference_nodes(db, name, run):
    """Each node that the reference splits: its rows with only that column, and the split."""
    found = reference(name, "chaid")
    frame, nodes = public_set(db, name).df(), found["runs"][run]["nodes"]
    target, rows_at = public_set(db, name).roles.target, {0: frame}
    for node in nodes:
        if node["parent"] is not None:
            above, column = rows_at[node["parent"]], nodes[node["parent"]]["split"]["var"]
            rows_at[node["id"]] = above[above[column].fillna("<missing>").isin(node["values"])]
        if split := node.get("split"):
            column, roles = split["var"], {}
            if found["predictors"][column] == "ordinal":
                roles["ordinal"] = {column: sorted(set(frame[column]))}
            rows = rows_at[node["id"]][[split["var"], target]]
            yield db.read(rows, target=target, **roles), split


@pytest.mark.parametrize("name", ["titanic", "credit_g", "vote", "soybean"])
def test_groups_and_statistics_agree_with_the_reference(db, name):
    learner = sc.CHAID(max_depth=1, min_split=2, min_leaf=1, bonferroni=False)
    agreed = 0
    for data, split in reference_nodes(db, name, "chaid"):
        model = learner.fit(data)
        test, expected = (
            model.nodes[0].split.test,
            sorted(sorted(map(str, g)) for g in split["groups"]),
        )
        if groups_of(model) != expected:
            # The reference's own way with two categories that hold one and the same class.
            table = sc.crosstab(data, split["var"])
            assert table[(table > 0).sum(axis=1) == 1].idxmax(axis=1).duplicated().any()
            continue
        agreed += 1
        assert (test.statistic, test.df) == (pytest.approx(split["chi2"]), split["dof"])
        assert math.exp(test.log_p) == pytest.approx(split["p"], rel=1e-5)
    assert agreed >= 4


@pytest.mark.parametrize("name", ["titanic", "credit_g"])
def test_exhaustive_merging_ends_where_the_reference_does(db, name):
    # With alpha_merge near 0 every pair merges, so this is the end of the same sequence.
    learner = sc.CHAID(max_depth=1, min_split=2, min_leaf=1, bonferroni=False, alpha_merge=1e-300)
    for data, split in reference_nodes(db, name, "exhaustive"):
        assert learner.fit(data).nodes[0].split.test.statistic == pytest.approx(split["chi2"])


def partitions(items, parts):
    labellings = (
        labels for labels in product(range(parts), repeat=items) if len(set(labels)) == parts
    )
    return {
        frozenset(frozenset(np.flatnonzero(np.equal(one, k))) for k in range(parts))
        for one in labellings
    }


@pytest.mark.parametrize(("categories", "groups"), [(2, 2), (4, 2), (5, 3), (6, 4)])
def test_bonferroni_multipliers_count_the_possible_groupings(categories, groups):
    def is_run(group):
        return not group or max(group) - min(group) + 1 == len(group)

    every = partitions(categories, groups)
    counts = {
        Scale.NOMINAL: len(every),
        Scale.ORDINAL: sum(all(map(is_run, one)) for one in every),
        Scale.FLOATING: sum(all(is_run(g - {categories - 1}) for g in one) for one in every),
    }
    for scale, count in counts.items():
        assert math.exp(log_bonferroni(categories, groups, scale, False)) == pytest.approx(count)
    pairs = sum(len([*combinations(range(left), 2)]) for left in range(2, categories + 1))
    assert math.exp(log_bonferroni(categories, groups, Scale.NOMINAL, True)) == pytest.approx(pairs)
    assert math.exp(log_bonferroni(categories, groups, Scale.ORDINAL, True)) == pytest.approx(
        sum(range(categories))
    )


def p_value(groups, test):
    if test == "f":
        return stats.f_oneway(*groups).pvalue
    table = pd.DataFrame([pd.Series(group).value_counts() for group in groups]).fillna(0)
    power = "log-likelihood" if test == "likelihood_ratio" else None
    return stats.chi2_contingency(table, correction=False, lambda_=power).pvalue


def merged_by_hand(frame, test, ordinal, exhaustive):
    """Kass's merging, one pair at a time, on the rows themselves."""

    def p_of(groups):
        return p_value([frame.y[frame.c.isin(group)] for group in groups], test)

    sequence = [[[value] for value in sorted(set(frame.c))]]
    while len(groups := sequence[-1]) > 2:
        pairs = [
            (i, j) for i, j in combinations(range(len(groups)), 2) if j == i + 1 or not ordinal
        ]
        p, i, j = max((p_of([groups[i], groups[j]]), i, j) for i, j in pairs)
        if p <= 0.05 and not exhaustive:
            break
        sequence.append(
            [sorted(g + groups[j]) if k == i else g for k, g in enumerate(groups) if k != j]
        )
    best = min(sequence, key=p_of) if exhaustive else sequence[-1]
    return sorted(best), p_of(best)


@pytest.mark.parametrize("exhaustive", [False, True])
@pytest.mark.parametrize("ordinal", [False, True])
@pytest.mark.parametrize("test", ["pearson", "likelihood_ratio", "f"])
def test_merging_against_a_plain_version(db, test, ordinal, exhaustive):
    random = np.random.default_rng(len(test) + ordinal)
    codes = random.choice(6, 300, p=[0.3, 0.25, 0.2, 0.1, 0.1, 0.05])
    signal = random.normal(size=6)[codes] + random.normal(size=300)
    target = signal if test == "f" else np.digitize(signal, np.quantile(signal, [0.5, 0.8, 0.97]))
    frame = pd.DataFrame({"c": np.array(list("abcdef"))[codes], "y": target})
    settings = {"task": "regression"} if test == "f" else {"criterion": test}
    learner = sc.CHAID(max_depth=1, min_leaf=1, exhaustive=exhaustive, **settings)
    model = learner.fit(db.read(frame, target="y", ordinal="c" if ordinal else None))
    groups, p = merged_by_hand(frame, test, ordinal, exhaustive)
    assert groups_of(model) == groups
    multiplier = log_bonferroni(
        6, len(groups), Scale.ORDINAL if ordinal else Scale.NOMINAL, exhaustive
    )
    assert model.nodes[0].split.test.log_p == pytest.approx(math.log(p) + multiplier)


@pytest.mark.parametrize("df", [1, 2, 3, 9, 49, 1999])
def test_bounds_hold_the_normal_deviate_of_a_chi_square(df):
    deviates = np.linspace(-8, 30, 2000)
    tails = stats.norm.sf(np.abs(deviates))
    values = np.where(deviates < 0, stats.chi2.ppf(tails, df), stats.chi2.isf(tails, df))
    low, high = evidence_bounds(Statistics(values, values * 0 + df, values * 0), "pearson")
    assert ((low < deviates) & (deviates < high)).all()


@pytest.mark.parametrize("df_within", [0.4, 1, 2, 7, 100, 100_000])
def test_bounds_hold_the_chi_square_that_matches_an_f(df_within):
    values = np.geomspace(1e-4, 500, 2000)
    matching = stats.chi2.isf(stats.f.sf(values, 1, df_within), 1)
    low, high = evidence_bounds(Statistics(values, values * 0 + 1, values * 0 + df_within), "f")
    assert ((low < matching) & (matching < high)).all()


def test_missing_values_float_to_their_like(db):
    frame = pd.DataFrame(
        {"x": [1, 2, 3, None] * 2, "y": list("aaaabbbb"), "n": [90, 50, 10, 52, 10, 50, 90, 48]}
    )
    model = sc.CHAID().fit(db.read(frame, target="y", frequency="n"))
    assert model.rules().condition.tolist() == ["x <= 1", "1 < x <= 2 or missing", "x > 2"]
    # Four categories, one floating, can form three groups in five ways.
    raw = stats.chi2_contingency([[90, 10], [102, 98], [10, 90]])
    assert model.splits().p_value[0] == pytest.approx(5 * raw.pvalue, rel=1e-6)
    assert f"chi-square {raw.statistic:.4g}, df 2, p {5 * raw.pvalue:.3g}" in str(model)


def test_resplitting_leaves_no_group_that_differs_within():
    random, changed = np.random.default_rng(0), 0
    counts = random.binomial(200, random.uniform(0.35, 0.65, (500, 9)))
    tables = np.stack([np.full(counts.shape, 200), counts, 200 - counts], axis=-1).astype(float)
    plain = Merger().groups(tables, Scale.ORDINAL)
    resplit = Merger(alpha_resplit=0.05).groups(tables, Scale.ORDINAL)

    def differs_within(table, groups):
        return any(
            stats.chi2_contingency([rows[:cut].sum(0), rows[cut:].sum(0)], correction=False).pvalue
            <= 0.05
            for rows in (table[groups == first, 1:] for first in set(groups))
            for cut in range(1, len(rows))
            if len(rows) > 2
        )

    for table, before, after in zip(tables, plain, resplit, strict=True):
        changed += differs_within(table, before)
        assert not differs_within(table, after)
    assert changed


def test_p_values_are_compared_where_they_underflow(db):
    rows = [
        (a, b, y, (9 if a == y else 1) * (19 if b == y else 1) * 10**5)
        for a, b, y in product([0, 1], repeat=3)
    ]
    data = db.read(pd.DataFrame(rows, columns=["a", "b", "y", "n"]), target="y", frequency="n")
    model = sc.CHAID(max_depth=1, competitors=1).fit(data)
    assert model.splits().feature.tolist() == ["b", "a"]
    assert model.splits().p_value.tolist() == [0, 0]
    assert "e-70" in str(model)


def test_numbers_get_round_intervals(db):
    random = np.random.default_rng(0)
    income = random.lognormal(10.5, 0.5, 20_000)
    frame = pd.DataFrame({"income": income, "y": random.random(20_000) < income / 150_000})
    data = db.read(frame, target="y")
    model = sc.CHAID(max_depth=1).fit(data)
    assert len(model.nodes[0].split.cuts) > 4
    assert all(cut % 100 == 0 for cut in model.nodes[0].split.cuts)
    assert_counts_match_scoring(model, data)


def test_thousands_of_categories_and_min_leaf(db):
    random = np.random.default_rng(0)
    frame = mixed_frame(0, rows=20_000, classes=3).assign(
        code=[f"p{n}" for n in random.integers(5000, size=20_000)]
    )
    data = db.read(frame, target="y")
    model = sc.CHAID(max_depth=2, min_leaf=300).fit(data)
    assert model.features[model.nodes[0].split.feature].name == "x"
    assert min(node.rows for node in model.nodes) >= 300
    assert_counts_match_scoring(model, data)


def useless(seed, rows=200):
    """Five predictors, from two values to all different, that say nothing about the target."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({f"c{k}": random.integers(k, size=rows).astype(str) for k in (2, 20)})
    return frame.assign(
        few=random.integers(3, size=rows),
        normal=random.normal(size=rows),
        skewed=random.exponential(size=rows),
        y=random.integers(2, size=rows),
    )


def test_useless_predictors_rarely_split(db):
    trees = [sc.CHAID(max_depth=1).fit(db.read(useless(seed), target="y")) for seed in range(50)]
    # Five tests at 5% would split 23% of the time if each were exact.
    assert np.mean([tree.depth for tree in trees]) <= 0.23


def test_pooling_keeps_many_classes_apart(db):
    data = db.query("select 'c' || i % 92 c, i % 92 % 5 y from range(920) n(i)", target="y")
    assert sc.CHAID(max_depth=1).fit(data).rules().confidence.tolist() == [1] * 5


@pytest.mark.parametrize("categories", [60, 70, 400, 3000])
def test_bonferroni_multipliers_of_many_categories_are_stirling_numbers(categories):
    ways = [1] + [0] * 12
    for _ in range(categories):
        ways = [0] + [ways[groups - 1] + groups * ways[groups] for groups in range(1, 13)]
    for groups in range(2, 13):
        found = log_bonferroni(categories, groups, Scale.NOMINAL, False)
        assert found == pytest.approx(math.log(ways[groups]), rel=1e-13)
