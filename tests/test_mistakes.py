"""What a newcomer may try first gives an error that says what to do."""

import copy
import pickle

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
