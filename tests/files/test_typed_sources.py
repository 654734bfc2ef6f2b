import datetime as dt
import json
import sys
from decimal import Decimal

import pandas as pd
import pytest
from openpyxl import Workbook

import sqlclass as sc
from tests.files.support import fit, rows


def test_workbook(db, tmp_path, monkeypatch):
    book, path = Workbook(), tmp_path / "a.xlsx"
    day = dt.date(2024, 1, 2)
    for row in (["Title"], [], [None, "zip", "n", "x ", "day"], [None, "007", 1, 1.234, day]):
        book.active.append(row)
    book.active.append([None, "120", "NA", 2, day])
    book.create_sheet("Empty")
    book.save(path)
    data = db.read(path)
    assert data.columns == {"zip": "VARCHAR", "n": "BIGINT", "x": "DOUBLE", "day": "DATE"}
    assert rows(data) == [("007", 1, 1.234, day), ("120", None, 2, day)]
    book.create_sheet("Notes").append(["note"])
    book.save(path)
    with pytest.raises(sc.SqlclassError, match=r"'Sheet', 'Notes'.*sheet="):
        db.read(path)
    assert rows(db.read(path, sheet="sheet")) == rows(db.read(path, sheet=1)) == rows(data)
    with pytest.raises(sc.SqlclassError, match="Did you mean 'Notes'"):
        db.read(path, sheet="Note")
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(sc.SqlclassError, match=r"sqlclass\[excel\]"):
        db.read(path)


def test_partitioned_parquet(db, connection, tmp_path):
    table = "from values (1, 2023, '007', 'a/b'), (2, 2024, '120', null) t(x, year, zip, kind)"
    connection.execute(
        f"copy ({table}) to '{tmp_path}/all' (format parquet, partition_by (year, zip, kind))"
    )
    (tmp_path / "all/_SUCCESS").touch()
    for path in ("all", "all/**/*.parquet", "all/*"):
        frame = db.read(tmp_path / path).df()
        assert frame.year.tolist() == [2023, 2024]
        assert frame.zip.tolist() == ["007", "120"]
        assert frame.kind.fillna("missing").tolist() == ["a/b", "missing"]


def test_json(db, save):
    text = '\ufeff{"x": 1, " y": "1"}\r\n{"x": "NA", " y": "2"}\r\n'
    data = db.read(save(text, "a.jsonl"))
    assert (list(data.columns), rows(data)) == (["x", "y"], [(1, "1"), (None, "2")])


def test_json_strings_that_spell_dates_or_fractions(db, save):
    days = [dt.date(2024, 3, 25) + dt.timedelta(at) for at in range(1200)]
    texts = [
        {
            "zip": str(75001 + at),
            "note": f"{at}.5 " if at < 1100 else "none left",
            "version": f"1.{at % 30}",
            "label": f"{at % 2}.0",
        }
        for at in range(1200)
    ]
    records = [
        {"day": f"{day:%d/%m/%Y}", "fee": f"{at}.50"} | texts[at] for at, day in enumerate(days)
    ]
    assert rows(db.read(save(json.dumps(records), "a.json"))) == [
        (day, at + 0.5, *texts[at].values()) for at, day in enumerate(days)
    ]
    with pytest.raises(sc.SqlclassError, match=r"b\.json is empty"):
        db.read(save("\n", "b.json"))


@pytest.mark.parametrize(("mass", "expected"), [("4.150", 4150), (4.151, 4.151)])
def test_a_workbooks_decimal_commas_settle_text_but_not_its_numbers(db, tmp_path, mass, expected):
    book = Workbook()
    for row in (["length", "mass"], ["39,1", mass]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert rows(db.read(tmp_path / "a.xlsx")) == [(39.1, expected)]


def test_only_local_files_are_read(db):
    with db.trace() as statements, pytest.raises(sc.SqlclassError, match="Only local files"):
        db.read("none://rows.parquet")
    assert not statements


def test_labels_and_index_of_a_dataframe(db):
    frame = pd.DataFrame([[1, 2, 3, 4]], columns=[0, ("a", "b"), "x", "x"], index=[7])
    with pytest.warns(sc.SqlclassWarning, match="named 'x'"):
        assert list(db.read(frame).columns) == ["0", "a_b", "x", "x_1"]
    named = pd.DataFrame({"id": [5, 5], "x": [1, 2]}).set_index("id")
    assert rows(db.read(named)) == [(5, 1), (5, 2)]


def test_object_columns_are_typed_by_all_their_values(db):
    frame = pd.DataFrame({"late": 1, "marked": 1, "stray": 1, "y": "a"}, range(5000), dtype=object)
    frame.iloc[4001, :3] = [1.6, "?", "ten"]
    data = db.read(frame, target="y")
    assert rows(data)[4001] == (1.6, None, "ten", "a")
    with pytest.raises(sc.SqlclassError, match=r"'stray'.*'ten'"):
        fit(data)


@pytest.mark.parametrize(
    ("usual", "rare"),
    [
        (Decimal("1.5"), Decimal("1.55")),
        (Decimal("1.5"), Decimal("-12345.5")),
        (Decimal("1234567.25"), Decimal("Infinity")),
        (1, 2**70),
        (1, 2**60 + 1),
        (1, 2**63 + 1),
        ([1], [1.5]),
        ([], []),
        (["a"], ["it's, [b]", "NULL", None]),
        ({'a") x': 1}, {'a") x': 2.5}),
        (b"a", b"\\x00\xff'"),
    ],
    ids=repr,
)
def test_a_rare_object_is_not_rounded_to_fit_the_usual_ones(db, usual, rare):
    values = [usual] * 4001 + [rare, None] + [usual] * 1000
    found = rows(db.read(pd.DataFrame({"x": pd.Series(values, dtype=object)})))
    assert [value for (value,) in found] == values


def test_a_decimal_nan_is_missing_and_costs_the_others_no_digits(db):
    frame = pd.DataFrame({"x": [Decimal("123456789.25"), Decimal("NaN")]})
    assert rows(db.read(frame)) == [(Decimal("123456789.25"),), (None,)]


def test_a_rare_time_among_dates(db):
    values = [dt.date(2024, 1, 1)] * 5000
    values[4001] = dt.datetime(2024, 1, 1, 5)
    assert rows(db.read(pd.DataFrame({"x": values})))[4001] == (values[4001],)
    values[4002] = dt.datetime(2024, 1, 1, tzinfo=dt.UTC)
    with pytest.raises(sc.SqlclassError, match="'x' holds values of unlike kinds"):
        db.read(pd.DataFrame({"x": values}))


def test_categoricals_stay_categories(db):
    frame = pd.DataFrame(
        {
            "code": pd.Categorical([3, 1, None]),
            "band": pd.cut([1, 5, 9], [0, 4, 10]),
            "size": pd.Categorical(["S", "L", "M"], ["S", "M", "L"], ordered=True),
            "y": ["a", "b", "a"],
        }
    )
    model = fit(db.read(frame, target="y", ordinal=["size"]))
    categories = [feature.categories for feature in model.features]
    assert categories == [(1, 3), ("(0, 4]", "(4, 10]"), ("S", "M", "L")]
