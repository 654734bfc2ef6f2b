import json

import pytest

import sqlclass as sc
from tests.prepare.support import fitted, known, prepared

ROWS = """from (values (3, 2.5::double, 'Ab c ', date '2024-02-29', 'p'),
    (8, 0.25, 'it''s', date '2023-11-01', 'q'), (null, null, null, null, 'p')) t(n, x, s, d, y)"""

EXPRESSIONS = [
    "(n + 1) * -x - 2 / n % 3",
    "n - (x - 1) - -2",
    "case when n between 1 and 3 and not x < 1 then 'a' when n in (8, 9) or s is null then 'b' end",
    "case n when 3 then 1.5 else 0 end",
    "n not in (3, 4) or n not between 1 and 2",
    "if(s is not null and s not like 'A%' or s like '%c ', 1, 0)",
    "(n = 3) = (x <> 2.5) and n <= 8 and n >= 3 and n > x",
    "coalesce(nullif(n, 3), least(x, 1, 2), greatest(x, 0))",
    "abs(x) + sign(x) + floor(x) + ceil(x) + round(x) + round(x, 1) + sqrt(x) + x ^ 2",
    "ln(x) + log(x) + log10(x) + log2(x) + exp(x) + power(n, 2) + pow(x, 0.5)",
    "upper(trim(s)) || lower(left(s, 1)) || right(s, 2) || replace(substring(s, 2), 'b', '$a')",
    "length(substr(s, 1, 3)) + cast('4' as integer) + N::double",
    "year(d) + quarter(d) + extract(MONTH from d) + day(d) + hour(d::timestamp)",
    "date_diff('day', d, date '2025-01-01')::text",
    "1e3",
    "n",
]


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_an_expression_means_what_it_means_to_the_database(db, tmp_path, expression):
    data = db.query(ROWS, target="y")
    fitted(data, sc.Derive("new", expression)).save(tmp_path / "model.json")
    found = sc.load(tmp_path / "model.json").prepare(data).df().new
    expected = db.query(f"select {expression} as new {ROWS}").df().new
    assert known(found) == pytest.approx(known(expected))


def test_what_would_be_an_error_or_infinite_is_missing(db):
    data = db.query("select 0 as z, 2000000000 as big, 'nan'::double as x, 1 as y", target="y")
    for expression in ["1 / z", "1 % z", "ln(z)", "sqrt(z - 1)", "exp(big)", "x > 0"]:
        assert known(prepared(data, sc.Derive("new", expression)).new) == [None]
    assert prepared(data, sc.Derive("big", "big * big")).big[0] == 4 * 10**18


@pytest.mark.parametrize(
    "expression",
    [
        "(select 1)",
        "n in (select 1)",
        "n in t",
        "read_text('notes.txt')",
        "my_macro(n)",
        "random()",
        "sum(n)",
        "lag(n) over ()",
        "t.n",
        "*",
        "$a",
        "1; select 2",
        "n +",
        "'open",
        "1e999",
        "trim(s, 'x')",
        "",
        pytest.param("ln(" * 20 + "x" + ")" * 20, id="doubling"),
        pytest.param("(" * 500 + "x" + ")" * 500, id="deep"),
    ],
)
def test_anything_else_is_refused(expression):
    with pytest.raises(sc.SqlclassError, match=r"derived column|expression"):
        sc.Derive("new", expression)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("y = 'p'", "is the target"),
        ("nn", "no column"),
        ("s * 2", "derive 'new'"),
        ("d - d", "date_diff"),
    ],
)
def test_an_expression_must_fit_the_data(db, expression, message):
    with pytest.raises(sc.SqlclassError, match=message):
        fitted(db.query(ROWS, target="y"), sc.Derive("new", expression))


def test_a_derived_column_may_read_what_is_no_feature(db):
    data = db.query(ROWS, target="y", features="s")
    model = fitted(data, sc.Derive("new", "n * 2"))
    assert [feature.name for feature in model.model.features] == ["s", "new"]
    assert [feature.name for feature in model.features] == ["n", "s"]


def test_a_file_cannot_name_an_unknown_operation(db, tmp_path):
    path = tmp_path / "model.json"
    fitted(db.query(ROWS, target="y"), sc.Derive("new", "abs(n)")).save(path)
    document = json.loads(path.read_text())
    document["model"]["stages"][0][0]["formula"]["operation"] = "read_text"
    path.write_text(json.dumps(document))
    with pytest.raises(sc.SqlclassError, match="damaged"):
        sc.load(path)


def test_a_derived_column_prints_as_it_was_written(db):
    data = db.query("select i as x, i % 2 as y from range(8) as r(i)", target="y")
    model = sc.Pipeline(sc.Derive("z", "ln(x) / 3"), sc.NaiveBayes()).fit(data)
    assert model.preparation().change.tolist() == ['LN("x") / 3']
