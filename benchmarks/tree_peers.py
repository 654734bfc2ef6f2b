"""CHAID, CART and C4.5 against the programs that they follow.

The other programs are Debian's `weka` and `r-cran-rpart`, and PyPI's `CHAID`. One that is not
installed is left out. Their times include getting the rows out of the database and reading them.
"""

import re
import shutil
import subprocess
import tempfile
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import duckdb

from benchmarks import peers, tables
from benchmarks.harness import compare, timed
from benchmarks.tree_family import ours

MOST_SECONDS = 200
WEKA = Path("/usr/share/java/weka.jar")
RPART = """
rows <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE, na.strings = "?")
tree <- rpart::rpart(y ~ ., rows, xval = 0)
cat("Number of Leaves :", sum(tree$frame$var == "<leaf>"))
"""


def chaid_package(path, depth):
    import pandas as pd
    from CHAID import Tree

    with timed() as result:
        features, target = peers.fetch(path)
        kinds = {}
        for name in features:
            kinds[name] = "nominal" if features[name].dtype == "category" else "ordinal"
            if kinds[name] == "ordinal":
                features[name] = pd.qcut(features[name], 10, labels=False, duplicates="drop")
        rows = peers.as_codes(features).assign(y=target.cat.codes)
        tree = Tree.from_pandas_df(rows, kinds, "y", max_depth=depth)
        result["leaves"] = sum(node.is_terminal for node in tree)
    return result


def other_program(path, command):
    """Export the rows, and run a program that learns from the file and prints its leaves."""
    import resource

    with tempfile.TemporaryDirectory() as folder:
        file, start = f"{folder}/rows.csv", time.perf_counter()
        with duckdb.connect(path, read_only=True) as connection:
            connection.table("train").write_csv(file, na_rep="?")
        try:
            output = subprocess.check_output([*command, file], text=True, timeout=MOST_SECONDS)
            outcome = {"leaves": int(re.search(r"Number of Leaves\s*:\s*(\d+)", output)[1])}
        except subprocess.TimeoutExpired:
            outcome = {"stopped unfinished after": MOST_SECONDS}
    return outcome | {
        "seconds": time.perf_counter() - start,
        "peak_mb": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024,
    }


def run():
    large = tables.mixed(1_000_000)
    if find_spec("CHAID"):
        pair = {
            "sqlclass": partial(ours, learner="CHAID", max_depth=3),
            "CHAID package": partial(chaid_package, depth=3),
        }
        compare("CHAID at depth 3, 1M rows", pair, large)
    for title, path in {"adult": tables.adult(), "1M rows": large}.items():
        if path and shutil.which("Rscript"):
            settings = {"min_split": 20, "min_leaf": 7, "missing": "surrogate", "cp": 0.01}
            pair = {
                "sqlclass": partial(ours, learner="CART", competitors=4, **settings),
                "rpart": partial(
                    other_program, command=["Rscript", "-e", RPART.strip().replace("\n", "; ")]
                ),
            }
            compare(f"CART with rpart's defaults, {title}", pair, path)
        if path and WEKA.exists():
            j48 = ["java", "-Xmx8g", "-cp", WEKA, "weka.classifiers.trees.J48", "-no-cv", "-t"]
            pair = {
                "sqlclass": partial(ours, learner="C45"),
                "J48": partial(other_program, command=j48),
            }
            compare(f"C4.5, {title}", pair, path)
