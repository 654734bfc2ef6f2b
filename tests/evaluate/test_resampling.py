import datetime as dt
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import sqlclass as sc
from sqlclass.stats import sign_test_p, t_critical
from tests.support import mixed_frame, working_tables

STUMP = sc.CART(max_depth=1, prune=None)
BAYES = sc.NaiveBayes()


@dataclass(frozen=True, repr=False)
class Spy(sc.Learner):
    """Keeps the rows that each fit was given."""

    seen: list = field(default_factory=list)

    def fit(self, data):
        self.seen.append(data.df())
        return sc.CART(max_depth=0, prune=None).fit(data)


def numbered(rows=60):
    return mixed_frame(0, rows).assign(id=range(rows), y=["a", "b", "b"] * (rows // 3))


def held_out(data, *arguments, method=sc.cross_validate, **settings):
    spy = Spy()
    method(spy, data, *arguments, **settings)
    return [set(range(60)) - set(train.id) for train in spy.seen]


def test_folds_are_stratified_seeded_and_free_of_row_order(db):
    frame = numbered()
    data = db.read(frame, target="y")
    folds = held_out(data, 4, seed=1, repeats=2)
    for repeat in (folds[:4], folds[4:]):
        assert sorted(row for fold in repeat for row in fold) == list(range(60))
    assert {(len(fold), sum(row % 3 == 0 for row in fold)) for fold in folds} == {(15, 5)}
    assert folds[:4] != folds[4:]
    assert held_out(db.read(frame[::-1], target="y"), 4, seed=1) == folds[:4]
    assert held_out(data, 4, seed=2) not in (folds[:4], folds[4:])


def test_a_zero_weight_changes_no_fold(db):
    frame = numbered().assign(w=1)
    padded = pd.concat([frame, frame[:9].assign(w=0)])
    one, other = (db.read(rows, target="y", weight="w") for rows in (frame, padded))
    assert held_out(one, 3) == held_out(other, 3)


def test_groups_stay_together_and_are_no_feature(db):
    data = db.read(numbered().assign(shop=np.arange(60) // 7), target="y")
    shops = [{row // 7 for row in fold} for fold in held_out(data, 3, group="shop")]
    assert sorted(shop for fold in shops for shop in fold) == list(range(9))
    model = sc.cross_validate(STUMP, data, 2, group="shop").models[0]
    assert {feature.name for feature in model.features} == set(data.columns) - {"y", "shop"}


@pytest.mark.usefixtures("either_store")
@pytest.mark.parametrize("learner", [STUMP, BAYES], ids=repr)
def test_folds_from_a_column_equal_fitting_by_hand(db, learner):
    frame = mixed_frame(1, rows=150).assign(part=list("pqr") * 50)
    data = db.read(frame, target="y")
    parts = [
        learner.fit(data.where(f"part <> '{part}'").with_roles(exclude="part"))
        .predict(data.where(f"part = '{part}'"), probabilities=True)
        .df()
        for part in "pqr"
    ]
    result, pooled = sc.cross_validate(learner, data, folds="part"), pd.concat(parts)
    areas = [metrics.roc_auc_score(one.y, one.probability_k1) for one in parts]
    assert result.accuracy == pytest.approx((pooled.y == pooled.prediction).mean())
    assert list(result.folds.auc) == pytest.approx(areas)
    assert result.auc == pytest.approx(np.mean(areas))
    assert result.log_loss == pytest.approx(metrics.log_loss(pooled.y, pooled.probability_k1))


def test_folds_without_a_positive_do_not_drag_the_auc(db):
    data = db.read(pd.DataFrame({"x": 1, "y": ["yes"] * 3 + ["no"] * 47}), target="y")
    result = sc.cross_validate(BAYES, data, folds=10)
    assert result.auc == 0.5 > result.report.auc
    assert "7 of 10 folds lack a positive" in str(result)


def test_leave_one_out_with_a_class_and_a_category_that_occur_once(db):
    frame = pd.DataFrame({"x": list("aaabbbc"), "y": list("pppqqqr")})
    result = sc.leave_one_out(sc.ID3(), db.read(frame, target="y"))
    assert (len(result.models), result.accuracy) == (7, pytest.approx(6 / 7))
    assert "pooled" in result.notes[0]


def test_frequencies_are_dealt_case_by_case(db):
    frame = pd.DataFrame({"id": [1, 2], "x": [1, 2], "y": ["a", "b"], "f": [30, 60]})
    data = db.read(frame, target="y", frequency="f", key="id")
    result = sc.cross_validate(sc.CART(), data, 3)
    assert (result.accuracy, list(result.folds.rows)) == (1, [30, 30, 30])
    assert [model.rows for model in sc.bootstrap(STUMP, data, 2).models] == [90, 90]


def test_repeats_do_not_narrow_the_interval(db):
    data = db.read(numbered(), target="y")
    assert sc.cross_validate(BAYES, data, 2, repeats=3).report.rows == 60
    samples = held_out(data, 0.25, repeats=3, method=sc.holdout)
    assert [len(sample) for sample in samples] == [15] * 3
    assert len(set(map(frozenset, samples))) == 3


def test_bootstrap(db):
    spy, frame = Spy(), numbered(300)
    result = sc.bootstrap(spy, db.read(frame, target="y"), 4, seed=3)
    samples = spy.seen[:4]
    assert [sample.iloc[:, -1].sum() for sample in samples] == [300] * 4
    assert np.mean([len(sample) for sample in samples]) / 300 == pytest.approx(0.632, abs=0.04)
    left_out = pd.concat([frame[~frame.id.isin(sample.id)] for sample in samples])
    assert result.accuracy == pytest.approx((left_out.y == "b").mean())
    assert result.accuracy_632 == pytest.approx(0.632 * result.accuracy + 0.368 * 2 / 3)
    assert ".632" in str(result)


def test_a_validation_part_leaves_the_test_rows_as_they_were(db):
    data = db.read(numbered(), target="y")
    train, validation, test = (set(part.df().id) for part in data.split(0.2, validation=0.3))
    assert (len(train), len(validation), len(train | validation | test)) == (30, 18, 60)
    assert test == set(data.split(0.2)[1].df().id)


def test_split_by_time(db):
    days = [dt.date(2025, 1, 1 + row // 6) for row in range(60)]
    data = db.read(numbered().assign(day=days), target="y")
    for settings in ({"test": 0.28}, {"at": "2025-01-08"}, {"at": dt.date(2025, 1, 8)}):
        earlier, later = data.split_by_time("day", **settings)
        assert (earlier.count(), sorted(later.df().id)) == (42, list(range(42, 60)))
    assert "day" in earlier.roles.exclude


def test_compare_and_the_corrected_paired_test(churn):
    learners = [STUMP, BAYES]
    table = sc.compare(learners, churn, folds=4, seed=1, measure="auc")
    stump, bayes = (sc.cross_validate(one, churn, 4, seed=1) for one in learners)
    gaps = stump.folds.auc - bayes.folds.auc
    error = np.sqrt((1 / 4 + 1 / 3) * gaps.var())
    found = sc.paired_test(stump, bayes, "auc")
    assert found.p_value == pytest.approx(2 * stats.t.sf(abs(gaps.mean()) / error, 3))
    assert found.interval == pytest.approx(stats.t.interval(0.95, 3, gaps.mean(), error))
    assert list(table.accuracy) == pytest.approx([stump.accuracy, bayes.accuracy])
    assert (list(table.best), table.leaves[0]) == ([False, True], 2)
    assert table.p_value[0] == pytest.approx(found.p_value)
    assert sc.paired_test(stump, stump).p_value == 1
    with pytest.raises(sc.SqlclassError, match="different folds"):
        sc.paired_test(stump, sc.cross_validate(BAYES, churn, 4, seed=2))


def test_mcnemar(db):
    data = db.read(mixed_frame(2), target="y")
    models = [learner.fit(data) for learner in (STUMP, BAYES)]
    first, second = (one.predict(data).df().eval("y == prediction") for one in models)
    wins, losses = int((first & ~second).sum()), int((second & ~first).sum())
    found = sc.mcnemar(*models, data)
    assert (found.only_first, found.only_second) == (wins, losses)
    assert found.p_value == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


@pytest.mark.parametrize(("wins", "losses"), [(0, 1), (0, 9), (5, 5), (3, 12), (5000, 5300)])
def test_tails_agree_with_scipy(wins, losses):
    assert sign_test_p(wins, losses) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)
    assert t_critical(0.99, losses) == pytest.approx(stats.t.ppf(0.995, losses))


def test_grid_search_takes_the_first_of_the_best(db):
    frame = pd.DataFrame({"x": [1, 2, 3] * 10, "y": list("aba") * 10})
    found = sc.grid_search(STUMP, {"max_depth": [1, 2, 3]}, db.read(frame, target="y"), 2)
    assert (found.settings, len(found.model.leaves)) == ({"max_depth": 2}, 3)
    assert list(found.table.accuracy) == pytest.approx([2 / 3, 1, 1])
    assert "max_depth=2" in str(found)


def test_grid_search_reaches_into_a_pipeline_and_a_pruner(db):
    data = db.read(pd.DataFrame({"x": [1, 2, 3] * 10, "y": list("aba") * 10}), target="y")
    pipeline = sc.Pipeline(sc.Fill(), sc.Discretise("equal_frequency"), sc.CART())
    grid = {"Discretise.bins": [2, 3], "max_depth": [None], "prune.cp": [1, 0]}
    found = sc.grid_search(pipeline, grid, data, 2)
    assert list(found.table.accuracy) == pytest.approx([2 / 3, 2 / 3, 2 / 3, 1])
    best = sc.CART(prune=sc.CostComplexity(0))
    assert found.learner == sc.Pipeline(sc.Fill(), sc.Discretise(bins=3), best)
    assert str(found).splitlines()[1].split()[:3] == ["2", "None", "1"]


def test_settings_are_named_by_their_path():
    pipeline = sc.Pipeline(sc.Clip(), sc.Clip(), sc.Fill(), sc.SelectFeatures(STUMP))
    changes = {"2.limit": 0.1, "fill": sc.Scale(), "seed": 1, "learner.learner": sc.ID3()}
    selector = sc.SelectFeatures(sc.ID3(min_leaf=3), seed=1)
    expected = sc.Pipeline(sc.Clip(), sc.Clip(limit=0.1), sc.Scale(), selector)
    assert pipeline.with_settings({"min_leaf": 3} | changes) == expected
    mistakes = {
        "Clip.limit": "by its number: '1', '2'",
        "value": "Write 'Fill.value'",
        "Fill.methd": "Did you mean 'method'",
        "maxdepth": "Did you mean 'max_depth'",
        "prune.cp": "prune is None, which has no setting 'cp'",
    }
    for name, words in mistakes.items():
        with pytest.raises(sc.SqlclassError, match=words):
            pipeline.with_settings({name: 1})


def test_mistakes_are_named_and_leave_no_table(db, connection):
    data = db.read(numbered(), target="y")
    mistakes = {
        "60 rows cannot fill 61": lambda: sc.cross_validate(STUMP, data, 61),
        "2 groups cannot fill": lambda: sc.cross_validate(STUMP, data, 3, group="flag"),
        "folds must be": lambda: sc.cross_validate(STUMP, data, 1),
        "'colour' is missing in": lambda: sc.cross_validate(STUMP, data, "colour"),
        "Expected a learner": lambda: sc.cross_validate(sc.CART, data),
        "no class 'c'": lambda: sc.compare([STUMP], data, positive="c"),
        "measure must be": lambda: sc.compare([STUMP], data, measure="acc"),
        "Did you mean 'max_depth'": lambda: sc.grid_search(STUMP, {"maxdepth": [1]}, data),
        "together must be": lambda: data.split(0.5, validation=0.5),
        "leaves a part empty": lambda: data.split_by_time("id", at=99),
    }
    for words, mistake in mistakes.items():
        with pytest.raises(sc.SqlclassError, match=words):
            mistake()
    assert len(working_tables(connection)) == 1  # the copy of the frame
