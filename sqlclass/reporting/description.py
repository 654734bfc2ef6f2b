"""What a model has learned, as HTML: for a notebook and for the report."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from sqlclass.charts.style import brief, learner_words, visible
from sqlclass.reporting.markup import MOST_ROWS, table, tag
from sqlclass.reporting.pictures import core, cutoff_of, is_tree, layers, plot_tree, sketch_of

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS_IN_NOTEBOOK = 60
_TABLES = {
    "coefficients": (
        "Coefficients",
        "How much the score changes with one unit of a feature, or at one of its levels.",
    ),
    "likelihoods": (
        "Likelihoods",
        "How often each value occurs within each class; for a number, the curve fitted to it.",
    ),
    "centroids": ("Class centres", "A case gets the class whose centre is nearest."),
}


def notebook_html(model: Any) -> str:
    parts = [tag("p", summary(model))]
    for title, html in sections(model, _MOST_ROWS_IN_NOTEBOOK):
        is_second_view = title == "Rules" and is_tree(model)
        folded = f"<details>{tag('summary', title)}{html}</details>"
        parts.append(folded if is_second_view else tag("h4", title) * (title != "Tree") + html)
    style = "<style>.sqlclass .words{text-align:left}.sqlclass .scrolls{overflow-x:auto}</style>"
    # The last two classes keep MathJax from reading a $ in a label as the start of a formula.
    return f'<div class="sqlclass tex2jax_ignore mathjax_ignore">{style}{"".join(parts)}</div>'


def summary(model: Any) -> str:
    learner = learner_words(model.learner)
    words = f"{learner} for {model.target.name}, learned from {model.rows:,} rows."
    if model.rows_without_target:
        words += f" {model.rows_without_target:,} rows without a target were left out."
    if cutoff := cutoff_of(model):
        name = visible(model.target.labels[cutoff[0]])
        words += f" It predicts {name} just where its probability is above {cutoff[1]:.6g}."
    return words


def sections(model: Any, most: int = MOST_ROWS) -> Iterator[tuple[str, str]]:
    """Titles, with their HTML."""
    inner = core(model)
    for layer in layers(model):
        if layer.kind == "prepared":
            note = tag("p", "These steps run first, and what follows reads their results.", "note")
            yield "Preparation", note + frame_table(layer.preparation(), most)
    if is_tree(model):
        yield "Tree", plot_tree(model).html()
    if hasattr(inner, "rules"):
        yield "Rules", _rules(model, most)
        return
    for name, (title, meaning) in _TABLES.items():
        if hasattr(inner, name):
            facts = inner.summary()[1:] if name == "likelihoods" else []
            facts += str(inner).splitlines()[:1] if name == "coefficients" else []
            notes = "".join(tag("p", line, "note") for line in (meaning, *facts))
            yield title, notes + frame_table(getattr(inner, name)(), most)
            return
    yield "Model", "".join(tag("p", line) for line in str(inner).splitlines())


def _rules(model: Any, most: int) -> str:
    inner, target = core(model), model.target
    rules, measure = inner.rules(), "confidence" if target.is_category else "sd"
    header = ["Leaf" if is_tree(model) else "Rule", "If", "Then", "Rows", "Share of rows"]
    note = "Counts are from the training rows."
    if is_tree(model):
        # The diagram's own verdicts, which follow a cut-off if there is one.
        twigs = sketch_of(model, inner.depth).twigs
        verdicts = [(twigs[at].label, twigs[at].shares[twigs[at].label]) for at in rules["leaf"]]
    else:
        places = map(target.place_of, rules["prediction"])
        verdicts = list(zip(places, rules["confidence"], strict=True))
        note = f"The first rule that a case meets decides. {note}"
        note += " The classes are those without the cut-off." * bool(cutoff_of(model))
    rows = []
    for rule, (label, share) in zip(rules.itertuples(), verdicts, strict=True):
        if target.is_category:
            then, last = visible(target.type.show(target.values[label])), f"{share:.1%}"
        else:
            then, last = brief(rule.prediction), brief(rule.sd)
        counts = [brief(rule.rows), f"{rule.support:.1%}", last]
        rows.append([f"#{rule.leaf}", rule.condition, then, *counts])
    return tag("p", note, "note") + table([*header, _heading(measure)], rows, 3, most)


def frame_table(frame: pd.DataFrame, most: int = MOST_ROWS) -> str:
    """The index is shown if it has names. Labels are shown in full, and measures in brief."""
    levels = [name for name in frame.index.names if name is not None]
    are_labels = [True] * len(levels) + [kind.kind != "f" for kind in frame.dtypes]
    rows = []
    for index, *cells in frame.itertuples(name=None):
        keys = (index if len(levels) > 1 else [index]) if levels else []
        rows.append(list(map(_cell, (*keys, *cells), are_labels)))
    header = [_heading(str(name)) for name in levels]
    header += [str(n) if levels else _heading(n) for n in frame.columns]
    return table(header, rows, [*are_labels, False].index(False), most)


def _heading(name: str) -> str:
    return name.upper() if name in ("sd", "rmse", "auc") else name.replace("_", " ").capitalize()


def _cell(value: Any, is_label: bool) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return visible(str(value)) if is_label else brief(value)
