"""Tables of other shapes than the one that was tuned for. One run of each, beside LightGBM."""

from benchmarks import peers, tables
from benchmarks.features import seconds
from benchmarks.harness import in_fresh_process, options, print_grid

ROWS = 300_000


def frame_of(shape, rows):
    import numpy as np
    import pandas as pd

    random, frame = np.random.default_rng(3), tables.mixed_frame(rows, seed=3)
    if shape.startswith("300 columns"):
        extra = pd.DataFrame(
            random.normal(size=(rows, 280)), columns=[f"n{at}" for at in range(280)]
        )
        return pd.concat([extra, frame], axis=1)
    if shape == "50 classes":
        signal = frame.u0 + frame.u1 * frame.u2 + 0.1 * random.normal(size=rows)
        frame["y"] = pd.qcut(signal, 50, labels=[f"k{at}" for at in range(50)])
    if shape == "10,000 categories":
        frame["c5"] = pd.Categorical([f"p{code}" for code in random.integers(10_000, size=rows)])
    if shape == "30% missing":
        for name in frame.columns[:-1]:
            frame[name] = frame[name].mask(random.random(rows) < 0.3)
    return frame.assign(w=random.uniform(0.5, 2, rows)) if shape == "weights" else frame


def fill(connection, shape, rows):
    frame = frame_of(shape, rows)
    if shape == "view over a join":
        frame["id"] = range(rows)
        tables.store(connection, "one", frame[["id", *frame.columns[:10]]])
        tables.store(connection, "two", frame[frame.columns[10:]].sample(frac=1, random_state=0))
        connection.execute(
            "create view train as select * exclude (id) from one join two using (id)"
        )
    elif shape == "300 columns, computed in a view":
        tables.store(connection, "raw", frame)
        computed = ", ".join(f"2 * {name} + 1 as {name}" for name in frame.select_dtypes(float))
        connection.execute(f"create view train as select * replace ({computed}) from raw")
    else:
        tables.store(connection, "train", frame)


def measure(path, shape):
    import lightgbm
    import pandas  # noqa: F401 (imports are not timed)

    import sqlclass as sc

    depth, weight = 20 if shape == "depth 20" else 8, "w" if shape == "weights" else None
    models = {}

    def one_tree():
        features, target = peers.fetch(path)
        weights = features.pop(weight) if weight else None
        classes = len(target.cat.categories)
        task = (
            {"objective": "multiclass", "num_class": classes}
            if classes > 2
            else {"objective": "l2"}
        )
        size = {"max_depth": depth, "num_leaves": min(2**depth, 131_072), "min_data_in_leaf": 20}
        rows = lightgbm.Dataset(features, target.cat.codes, weight=weights)
        lightgbm.train(task | size | {"verbose": -1}, rows, num_boost_round=1)

    found = {"LightGBM": seconds(one_tree)}
    with sc.connect(path, read_only=True) as db:
        data = db.table("train", target="y", weight=weight)
        learners = {
            "CART": sc.CART(max_depth=depth, min_leaf=20, prune=None),
            "CHAID, depth 3": sc.CHAID(max_depth=3),
            "NaiveBayes": sc.NaiveBayes(),
        }
        for name, learner in learners.items():
            found[name] = seconds(lambda n=name, one=learner: models.update({n: one.fit(data)}))
        found["Evaluate CART"] = seconds(lambda: models["CART"].evaluate(data).to_dict())
    return found


def run():
    rows = max(20_000, int(ROWS * options.scale))
    shapes = [
        "usual",
        "300 columns",
        "50 classes",
        "10,000 categories",
        "depth 20",
        "30% missing",
        "weights",
        "view over a join",
        "300 columns, computed in a view",
    ]
    paths = {
        shape: tables.cached(f"shape_{at}_{rows}", fill, shape, rows)
        for at, shape in enumerate(shapes)
    }
    paths["flights"] = tables.flights()
    found = {shape: in_fresh_process(measure, path, shape) for shape, path in paths.items()}
    by_work = {work: {shape: found[shape][work] for shape in found} for work in found["usual"]}
    print_grid(f"Seconds on {rows:,} rows; trees of depth 8", by_work)
