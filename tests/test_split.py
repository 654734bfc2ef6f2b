import pandas as pd
import pytest

import sqlclass as sc
from tests.support import mixed_frame


def rows_of(data):
    return sorted(map(repr, data.df().itertuples(index=False)))


@pytest.mark.parametrize("key", [None, "id"])
def test_split_is_stratified_seeded_and_free_of_row_order(db, key):
    frame = mixed_frame(0, rows=1000).assign(id=range(1000), y=["rare"] * 50 + ["common"] * 950)
    train, test = db.read(frame, target="y", key=key).split(test=0.3, seed=1)
    assert test.df().y.value_counts().to_dict() == {"common": 285, "rare": 15}
    assert sorted([*train.df().id, *test.df().id]) == list(range(1000))
    shuffled = db.read(frame.sample(frac=1, random_state=0), target="y", key=key)
    assert rows_of(shuffled.split(test=0.3, seed=1)[1]) == rows_of(test)
    overlap = set(shuffled.split(test=0.3, seed=2)[1].df().id) & set(test.df().id)
    assert 60 < len(overlap) < 120
    assert train.roles == test.roles == shuffled.roles


def test_duplicate_rows_are_divided(db):
    data = db.read(pd.DataFrame({"x": [1, 2] * 200, "y": ["a"] * 400}), target="y")
    train, test = data.split(test=0.25)
    assert (train.count(), test.count()) == (300, 100)
    assert 30 < test.where("x = 1").count() < 70
    assert sorted(rows_of(train) + rows_of(test)) == rows_of(data)


def test_a_view_with_random_is_read_once(db, connection):
    connection.execute("create view v as select i, random() as x, i % 2 as y from range(500) t(i)")
    train, test = db.table("v", target="y").split(test=0.2)
    assert rows_of(test) == rows_of(test)
    assert sorted([*train.df().i, *test.df().i]) == list(range(500))


def test_a_frequency_is_divided_like_repeated_rows(db):
    frame = pd.DataFrame({"x": [1, 2, 3], "y": list("aab"), "f": [30, 70, 1_000_000]})
    train, test = db.read(frame, target="y", frequency="f").split(test=0.3)
    held_out = test.df().groupby("y").f.sum()
    assert held_out["a"] == 30
    assert held_out["b"] == pytest.approx(300_000, abs=250)
    assert pd.concat([train.df(), test.df()]).groupby("x").f.sum().tolist() == frame.f.tolist()


def test_rows_without_a_target_are_not_lost(db):
    frame = pd.DataFrame({"x": range(100), "y": [None] * 20 + ["a", "b"] * 40})
    train, test = db.read(frame, target="y").split(test=0.25)
    assert (train.count(), test.count()) == (75, 25)


def test_bad_splits(churn):
    with pytest.raises(sc.SqlclassError, match="test must be a share"):
        churn.split(test=30)
    with pytest.raises(sc.SqlclassError, match="'region' is not unique"):
        churn.with_roles(key="region").split()


def test_columns_of_different_collations_can_be_dealt(db, connection):
    connection.execute(
        "create table t (a varchar collate nocase, b varchar collate noaccent, y varchar);"
        "insert into t select ['a', 'B'][i % 2 + 1], ['é', 'f', 'g'][i % 3 + 1], "
        "['no', 'yes'][i % 2 + 1] from range(60) as r(i)"
    )
    for data in (db.table("t", target="y"), db.query("from t", target="y")):
        train, test = data.split(test=0.3)
        assert (train.count(), test.count()) == (42, 18)
        assert sorted(rows_of(train) + rows_of(test)) == rows_of(data)
        assert sc.cross_validate(sc.CART(prune=None), data, 3).accuracy == 1
