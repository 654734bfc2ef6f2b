import pandas as pd
import pytest

import sqlclass as sc


@pytest.fixture
def model(db):
    frame = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6, 7], "y": list("aabbbaa")})
    return sc.CART(prune=None).fit(db.read(frame, target="y"))


def test_a_model_prints_as_a_tree(model):
    assert str(model).splitlines() == [
        "CART(prune=None) for y: 7 rows, 3 leaves, depth 2",
        "all rows: a (a: 4, b: 3)  [node 0]",
        "|   x <= 2.5: a (a: 2, b: 0)  [leaf 1]",
        "|   x > 2.5: b (a: 2, b: 3)  [node 2]",
        "|   |   x <= 5.5: b (a: 0, b: 3)  [leaf 3]",
        "|   |   x > 5.5: a (a: 2, b: 0)  [leaf 4]",
    ]


def test_rules_merge_conditions(model):
    rules = model.rules()
    assert rules.rule.tolist() == [
        "IF x <= 2.5 THEN y = a",
        "IF 2.5 < x <= 5.5 THEN y = b",
        "IF x > 5.5 THEN y = a",
    ]
    assert rules.support.tolist() == pytest.approx([2 / 7, 3 / 7, 2 / 7])
    assert rules.confidence.tolist() == [1, 1, 1]


def test_each_row_can_carry_its_conditions(db, model):
    scored = model.predict(db.query("select 4 as x"), explain=True).df()
    assert scored.explanation[0] == "2.5 < x <= 5.5"


@pytest.mark.parametrize(
    ("low", "expected"),
    [
        (2 / 3, "0.666666..."),  # 0.666667 would put the values just above on the wrong side
        (-2 / 3, "-0.666666..."),
        (2e-9 / 3, "6.66666...e-10"),
        (2e9 / 3, "666666666.6..."),
        (1234567.125, "1234567.125"),
        (2.0**52, "4503599627370496"),
    ],
)
def test_a_long_cut_is_broken_off_for_people_and_exact_in_sql(db, low, expected):
    frame = pd.DataFrame({"x": [low, low + abs(low)] * 5, "y": list("ab") * 5})
    data = db.read(frame, target="y")
    model = sc.C45().fit(data)  # Its cut is a value of the data.
    assert model.rules().condition.tolist() == [f"x <= {expected}", f"x > {expected}"]
    assert f"x <= {expected}: a" in str(model)
    assert f"IF x <= {expected} THEN" in str(model.rule_set(data))
    assert repr(abs(low)) in model.to_sql()


def test_close_cuts_keep_the_digits_that_tell_them_apart(db):
    frame = pd.DataFrame({"x": [1 / 3 + step * 1e-8 for step in range(3)] * 5})
    model = sc.C45(prune=None).fit(db.read(frame.assign(y=list("abc") * 5), target="y"))
    assert "0.33333333... < x <= 0.33333334..." in model.rules().condition.tolist()
