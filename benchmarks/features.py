"""Every public feature at three sizes, through Python and the command line. One run of each."""

import subprocess
import sys
import tempfile
import time

from benchmarks import tables
from benchmarks.harness import in_fresh_process, print_grid

SIZES = (1_000, 100_000, 5_000_000)
TOO_SLOW = {5_000_000: ["C45, default", "Score KNN of 10,000 rows"]}


def in_python(path, skipped):
    import pandas  # noqa: F401 (imports are not timed)

    import sqlclass as sc

    db = sc.connect(path, read_only=True)
    data, sample = db.table("train", target="y"), db.table("test", target="y").where("u6 < 0.05")
    part, _ = data.split()
    tree = sc.CART(max_depth=8, prune=None)
    model, bayes, near = tree.fit(sample), sc.NaiveBayes().fit(sample), sc.KNN().fit(sample)

    def scored(model):
        return model.predict(data, probabilities=True).dataset().where("prediction = y").count()

    features = {
        "CART, depth 8": lambda: tree.fit(data),
        "CART, default": lambda: sc.CART().fit(data),
        "Regression tree, depth 8": lambda: sc.CART(task="regression", max_depth=8, prune=None).fit(
            data.with_roles(target="u0")
        ),
        "ID3, depth 4": lambda: sc.ID3(max_depth=4).fit(data),
        "C45, depth 6": lambda: sc.C45(max_depth=6).fit(data),
        "C45, default": lambda: sc.C45().fit(data),
        "CHAID, default": lambda: sc.CHAID().fit(data),
        "CHAID, depth 3": lambda: sc.CHAID(max_depth=3).fit(data),
        "QUEST, depth 8": lambda: sc.QUEST(max_depth=8, prune=None).fit(data),
        "NaiveBayes": lambda: sc.NaiveBayes().fit(data),
        "BayesNetwork": lambda: sc.BayesNetwork().fit(data),
        "NearestCentroid": lambda: sc.NearestCentroid().fit(data),
        "Linear": lambda: sc.Linear().fit(data),
        "Logistic": lambda: sc.Logistic().fit(data),
        "Fill, Scale, NaiveBayes": lambda: sc.Pipeline(sc.Fill(), sc.Scale(), sc.NaiveBayes()).fit(
            data
        ),
        "SelectFeatures, chi-square": lambda: sc.SelectFeatures(
            sc.NaiveBayes(), criterion="chi_square"
        ).fit(data),
        "split, and count a part": lambda: data.split()[1].count(),
        "NaiveBayes on a part": lambda: sc.NaiveBayes().fit(part),
        "crosstab": lambda: sc.crosstab(data, "c5"),
        "split_scores": lambda: sc.split_scores(data),
        "rank": lambda: sc.rank(data),
        "Score a tree": lambda: scored(model),
        "Score naive Bayes": lambda: scored(bayes),
        "Score KNN of 10,000 rows": lambda: scored(near),
        "Evaluate a tree": lambda: model.evaluate(data).to_dict(),
        "Evaluate naive Bayes": lambda: bayes.evaluate(data).to_dict(),
        "choose_cutoff": lambda: model.choose_cutoff(data),
        "stability": lambda: model.stability(sample, data),
        "Ten-fold naive Bayes": lambda: sc.cross_validate(sc.NaiveBayes(), data).accuracy,
    }
    return {name: seconds(work) for name, work in features.items() if name not in skipped}


def on_the_command_line(path):
    with tempfile.TemporaryDirectory() as folder:
        source, model = [path, "--table", "train"], f"{folder}/model.json"
        commands = {
            "--help": ["--help"],
            "fit, depth 8": [
                "fit",
                *source,
                "--target",
                "y",
                "--max-depth",
                "8",
                "--prune",
                "none",
                "-o",
                model,
            ],
            "show": ["show", model],
            "sql": ["sql", model, "--dialect", "postgres"],
            "verify": ["verify", model, "--dialect", "sqlite"],
            "predict to Parquet": ["predict", model, *source, "-o", f"{folder}/scored.parquet"],
            "evaluate": ["evaluate", model, *source],
            "report": ["report", model, *source, "-o", f"{folder}/report.html"],
            "rank": ["rank", *source, "--target", "y"],
            "compare, 3 folds": [
                "compare",
                *source,
                "--target",
                "y",
                "--folds",
                "3",
                "--model",
                "naive_bayes",
                "--model",
                "linear",
            ],
        }

        def command(arguments):
            call = [sys.executable, "-m", "sqlclass", *arguments]
            return lambda: subprocess.run(call, check=True, capture_output=True)

        named = {f"sqlclass {name}": arguments for name, arguments in commands.items()}
        return {name: seconds(command(one)) for name, one in named.items()}


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run():
    found = {}
    for rows in SIZES:
        path, skipped = tables.mixed(rows), TOO_SLOW.get(rows, ())
        times = in_fresh_process(in_python, path, skipped) | on_the_command_line(path)
        found[f"{rows:,} rows"] = times
    print_grid("Seconds for each feature", found)
