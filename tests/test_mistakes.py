"""What a newcomer may try first gives an error that says what to do."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest

import sqlclass as sc

STUMP = sc.CART(max_depth=1, prune=None)


@pytest.fixture
def data(db):
    frame = pd.DataFrame({"x": range(12), "z": [1, 2, 3] * 4, "c": list("uuuuuvvvvvvu")})
    return db.read(frame.assign(y=list("aaaaabbbbbba")), target="y")


@pytest.fixture
def model(data):
    return STUMP.fit(data)


@pytest.mark.parametrize("path", [None, 3, b"model.json", "", "a\0b"])
def test_what_is_no_path_is_refused(data, model, path):
    page = sc.Page("Title", "<p>")
    for use in (model.save, sc.load, model.predict(data).write, model.plot_tree().save, page.save):
        with pytest.raises(sc.SqlclassError, match="Expected the path of a file"):
            use(path)


def test_a_report_is_not_saved_under_a_pictures_name(tmp_path):
    with pytest.raises(sc.SqlclassError, match=r"End it in \.html"):
        sc.Page("Title", "<p>").save(tmp_path / "report.pdf")


def test_only_what_needs_no_database_is_pickled(db, data, model):
    report, folds = model.evaluate(data), sc.cross_validate(STUMP, data, 2)
    advice = {"read_only": [db], "df": [data, model.predict(data)], "to_dict": [report, folds]}
    for words, values in advice.items():
        for value in values:
            with pytest.raises(sc.SqlclassError, match=f"cannot be pickled.*{words}"):
                pickle.dumps(value)
    for value in (STUMP, model, model.with_cutoff(0.2, positive="a"), report.to_dict()):
        assert pickle.loads(pickle.dumps(value)) == value
    assert copy.deepcopy(data).count() == copy.copy(report).rows == 12


def test_a_negative_cost_comes_with_advice_that_keeps_the_decision(data):
    costs = {("b", "b"): -9, ("b", "a"): 0}
    with pytest.raises(sc.SqlclassError, match="add 9 to every cost where the actual class is 'b'"):
        sc.CART(costs=costs).fit(data)
    raised = {pair: cost + 9 for pair, cost in costs.items()}
    one_leaf = sc.CART(max_depth=0, costs=raised).fit(data.where("x < 6"))
    # Under the first costs, "b" comes to 5 - 9 on these rows, and "a" to 0.
    assert one_leaf.rules().prediction.tolist() == ["b"]


def test_slips_are_named(db, data, model):
    slips = {
        "Did you mean 'encoding'": lambda: db.read("a.csv", encodng="cp1252"),
        "'delimiter'": lambda: db.read("a.csv", sep=";"),
        "read already": lambda: db.read(data),
        r"For a file, use read\(\)": lambda: db.table("a.csv"),
        r"Call its dataset\(\)": lambda: sc.evaluate_scores(model.predict(data), "x"),
        "stratify must be": lambda: data.split(stratify="no"),
        "list the levels of 'c'": lambda: data.with_roles(ordinal={"c": "uv"}),
        r"name of a column, not \['x'\]": lambda: data.with_roles(features=[["x"]]),
        "name of a column, not 3": lambda: sc.stability(data, data, 3),
        "at must give": lambda: model.plot_regions(data, "x", "z", at=3),
        "no category of 'c' called 'w'": lambda: model.plot_regions(data, "x", "z", at={"c": "w"}),
        "regrow takes a tree learner": lambda: model.regrow(1, data, sc.CART),
        "reaches node 1": lambda: model.regrow(1, data.where("x = 6"), STUMP),
        "not '0.3'": lambda: model.evaluate(data).cutoffs("0.3"),
    }
    for words, slip in slips.items():
        with pytest.raises(sc.SqlclassError, match=words):
            slip()


def test_head_fetches_a_few_rows(db):
    data = db.read(sc.sample_path(), target="churn").where("id > 10")
    assert data.head(3).id.tolist() == [11, 12, 13]
    assert list(data.head()) == list(data.columns)


def test_arrays_go_by_place_and_pandas_by_label(data):
    expected = sc.CART(prune=None, priors=[1, 3], costs=[[0, 5], [1, 0]]).fit(data)
    arrays = {"priors": np.array([1, 3]), "costs": np.array([[0, 5], [1, 0]])}
    assert sc.CART(prune=None, **arrays).fit(data) == expected
    order = ["b", "a"]
    priors, costs = pd.Series([3, 1], order), pd.DataFrame([[0, 1], [5, 0]], order, order)
    assert sc.CART(prune=None, priors=priors, costs=costs).fit(data).stakes == expected.stakes
