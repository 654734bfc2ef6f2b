"""One tree of depth 8, and the default tree, against scikit-learn and LightGBM."""

from functools import partial

from benchmarks import peers, tables
from benchmarks.harness import compare, timed


def ours(path, **settings):
    import sqlglot.dialects.duckdb  # noqa: F401 (imports are not timed)

    import sqlclass as sc

    learner = sc.CART(**settings)
    with timed() as result, sc.connect(path, read_only=True) as db:
        model = learner.fit(db.table("train", target="y"))
    return result | {"accuracy": peers.accuracy(model, path), "leaves": len(model.leaves)}


def scikit_learn(path, one_hot=False, **settings):
    import pandas as pd
    from sklearn.tree import DecisionTreeClassifier

    encode = pd.get_dummies if one_hot else peers.as_codes
    with timed() as result:
        features, target = peers.fetch(path)
        model = DecisionTreeClassifier(random_state=0, **settings)
        model.fit(encode(features), target.cat.codes)
    test, truth = peers.fetch(path, "test")
    labels = target.cat.categories[model.predict(encode(peers.like(test, features)))]
    return result | {
        "accuracy": (labels == truth.astype(str)).mean(),
        "leaves": model.get_n_leaves(),
    }


def lightgbm(path, depth=8):
    import lightgbm
    import pandas  # noqa: F401 (imports are not timed)

    # Squared error on a 0/1 target is the Gini criterion, and the leaves hold class shares.
    settings = {"objective": "l2", "learning_rate": 1, "max_depth": depth, "num_leaves": 2**depth}
    with timed() as result:
        features, target = peers.fetch(path)
        rows = lightgbm.Dataset(features, target == "yes")
        model = lightgbm.train(settings | {"verbose": -1}, rows, num_boost_round=1)
    test, truth = peers.fetch(path, "test")
    right = (model.predict(peers.like(test, features)) > 0.5) == (truth == "yes")
    leaves = model.dump_model()["tree_info"][0]["num_leaves"]
    return result | {"accuracy": right.mean(), "leaves": leaves}


DEPTH_8 = {
    "sqlclass": partial(ours, max_depth=8, prune=None),
    "LightGBM, one tree": lightgbm,
    "scikit-learn": partial(scikit_learn, max_depth=8),
}


def run():
    one_hot = {"scikit-learn, one-hot": partial(scikit_learn, one_hot=True, max_depth=8)}
    compare("Depth 8, 1M rows by 20 columns", DEPTH_8 | one_hot, tables.mixed(1_000_000))
    without_scikit_learn = dict(list(DEPTH_8.items())[:2])
    compare("Depth 8, 5M rows by 20 columns", without_scikit_learn, tables.mixed(5_000_000))
    compare("Depth 8, flights", DEPTH_8, tables.flights())
    exact = {
        "sqlclass": partial(ours, max_depth=8, prune=None, max_bins=None),
        "scikit-learn": DEPTH_8["scikit-learn"],
    }
    compare("Depth 8 with exact cuts, 1M rows", exact, tables.mixed(1_000_000))
    defaults = {"sqlclass": ours, "scikit-learn": scikit_learn}
    for rows in (1_000_000, 100_000, 10_000, 1_000):
        compare(f"Default settings, {rows:,} rows", defaults, tables.mixed(rows))
    if adult := tables.adult():
        compare("Depth 8, adult", {"sqlclass": DEPTH_8["sqlclass"]} | one_hot, adult)
