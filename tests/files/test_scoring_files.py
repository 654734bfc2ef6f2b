import csv

import pytest

import sqlclass as sc
from sqlclass.cli import main
from tests.files.support import fit


def model_of(db, low, high):
    return fit(db.query(f"from values ({low}, 'low'), ({high}, 'high') t(x, y)", target="y"))


@pytest.mark.parametrize(
    ("low", "high", "cells"),
    [
        ("'1.50'", "'2'", ["1.50", "2"]),
        ("'a '", "'a'", ["a ", " a"]),
        ("1", "9", ["002", "009"]),
        ("1", "2", ["1.4", "01.6"]),
        ("false", "true", ["no", "TRUE"]),
        ("0.1::float", "0.10000001::float", ["0.1", "0.10000001"]),
        ("date '2024-01-01'", "date '2024-12-01'", ["13/01/2024", "01/12/2024"]),
        ("interval 1 day", "interval 9 day", ["2 days", "8 days"]),
    ],
)
def test_a_file_is_read_with_the_types_of_training(db, save, low, high, cells):
    data = db.read(save("n,X \n" + "".join(f"0,{cell}\n" for cell in cells)))
    scored = model_of(db, low, high).predict(data.where("n = 0"))
    assert scored.df().prediction.tolist() == ["low", "high"]


def test_a_bare_number_is_no_duration(db, connection, save, tmp_path):
    model = model_of(db, "interval 1 hour", "interval 9 hour")
    connection.sql("select 3600000000 as x").write_parquet(str(tmp_path / "micros.parquet"))
    for file in (save("x\n0.04\n"), tmp_path / "micros.parquet"):
        with pytest.raises(sc.SqlclassError, match="'x' was INTERVAL in training, but holds"):
            model.predict(db.read(file))


def test_booleans_match_the_categories_that_a_text_file_gave(db, connection, save, tmp_path):
    model = fit(db.read(save("x,y\nTrue,high\nFalse,low\n"), target="y"))
    connection.sql("from values (false), (true) t(x)").write_parquet(str(tmp_path / "x.parquet"))
    assert model.predict(db.read(tmp_path / "x.parquet")).df().prediction.tolist() == [
        "low",
        "high",
    ]


def test_cells_that_do_not_fit(db, save):
    model = model_of(db, 1, 9)
    assert len(model.predict(db.read(save("x,n\nNA,1\n,2\n"))).df()) == 2
    with pytest.raises(sc.SqlclassError, match=r"'x' was INTEGER.*'ten'.*na_values"):
        model.predict(db.read(save("x\nten\n")))
    with pytest.raises(sc.SqlclassError, match="no column 'x'"):
        model.predict(db.read(save("z\n1\n")))


def test_evaluation_reads_features_with_their_type_in_training(db, save):
    model = fit(db.read(save("x,y\n01,a\n01,a\n2,b\n"), target="y"))
    assert model.evaluate(db.read(save("y,x\nb,2\n"))).accuracy == 1


def test_rows_are_written_back_in_order_and_as_they_were(db, save, tmp_path):
    lines = [f"{n:03},{n % 10}.50,NA,1e3,13/01/2024, a ,-5" for n in range(3000, 0, -1)]
    data = db.read(save("\n".join(["id,x,gap,big,day,word,minus", *lines])))
    model_of(db, 1, 9).predict(data).write(tmp_path / "out.csv")
    written = (tmp_path / "out.csv").read_text().splitlines()[1:]
    assert [line.rpartition(",")[0] for line in written] == lines


def test_formulas_stay_text(db, save, tmp_path):
    formulas, harmless = ["=1+1", "@A1", "-2+3", "+cmd|x", "\t=A1"], ["-5", "-1e-3", "-", "a=b"]
    path = save("x,=note\n" + "".join(f"1,{cell}\n" for cell in formulas + harmless))
    scored, out = model_of(db, 1, 9).predict(db.read(path)), tmp_path / "out.csv"
    for escape, mark in ((True, "'"), (False, "")):
        scored.write(out, replace=True, escape_formulas=escape)
        cells = [row[1] for row in csv.reader(out.read_text().splitlines())]
        assert cells == [mark + cell for cell in ("=note", *formulas)] + harmless


def test_unseen_categories_are_counted(db, save):
    model = model_of(db, "'red'", "'blue'")
    path = save("x,n\nred,1\ngreen,2\nRED,3\n,4\n")
    with pytest.warns(sc.SqlclassWarning, match="2 rows in 'x'"):
        model.predict(db.read(path)).df()
    merged = model.predict(db.read(save("x\nBLUE\ngreen\n"), labels="merge"))
    assert merged.unseen().to_numpy().tolist() == [["x", 1, "green"]]


def test_the_command_line(save, tmp_path, capfd):
    path, model = str(save("x;y\n1,5;a\n2,5;b\nten;b\n")), str(tmp_path / "model.json")
    assert main(["fit", path, "--target", "y"]) == 1
    assert "--na-values='ten'" in capfd.readouterr().err
    assert main(["fit", path, "--target", "y", "--na-values", "ten", "-o", model]) == 0
    capfd.readouterr()
    assert main(["predict", model, path, "--na-values", "ten"]) == 0
    assert capfd.readouterr().out.startswith('x,y,prediction\n"1,5",a,')
    assert main(["predict", model, str(save("junk", "a.db"))]) == 1
    assert "not a DuckDB database" in capfd.readouterr().err
