"""How well a model did, in words and tables for a reader who is no statistician."""

from __future__ import annotations

from sqlclass.charts.style import brief, visible
from sqlclass.evaluate.display import UNDEFINED, amount
from sqlclass.evaluate.measures import MEASURES
from sqlclass.evaluate.regression import RegressionReport
from sqlclass.evaluate.report import Report
from sqlclass.reporting.description import frame_table
from sqlclass.reporting.markup import table, tag

_MEANINGS = {
    "accuracy": "The share of cases that it gets right",
    "error_rate": "The share of cases that it gets wrong",
    "balanced_accuracy": "Accuracy if every class were equally common",
    "kappa": "Agreement beyond chance: 0 is none, 1 is perfect",
    "sensitivity": "Of the positive cases, the share that it finds",
    "specificity": "Of the other cases, the share that it leaves alone",
    "precision": "Of the cases that it calls positive, the share that are",
    "f1": "Sensitivity and precision in one number",
    "auc": "How often a positive case outranks another: 0.5 is chance, 1 is perfect",
    "gini": "AUC on a scale from 0 (chance) to 1",
    "ks": "The widest gap between the true and false positive rates",
    "average_precision": "Precision, averaged over all cut-offs",
    "log_loss": "The error of the probabilities, hard on confident mistakes; lower is better",
    "brier": "The squared error of the probabilities; lower is better",
}
_SHARES = ("accuracy", "error_rate", "balanced_accuracy", "sensitivity", "specificity", "precision")


def _share(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:.1%}"


def _number(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:.3f}"


def _tiles(*tiles: tuple[str, str]) -> str:
    parts = (f'<div class="tile">{tag("b", big)}{tag("span", small)}</div>' for big, small in tiles)
    return f'<div class="tiles">{"".join(parts)}</div>'


def headline(report: Report | RegressionReport) -> str:
    if isinstance(report, RegressionReport):
        name = report.subject.target.name
        return _tiles(
            (brief(report.mae), "average error (MAE)"),
            (brief(report.rmse), "root mean squared error (RMSE)"),
            (_number(report.r2), "R²: 0 is no better than the mean, 1 is perfect"),
        ) + tag("p", f"Its prediction of {name} is off by {brief(report.mae)} on average.")
    positive = report.positive_name
    commonest = report.confusion.sum(axis="columns").max() / report.weight
    words = (
        f"The model is right in {report.accuracy:.1%} of cases. Always guessing the commonest "
        f"class would be right in {commonest:.1%}. "
    )
    tiles = [
        (_share(report.accuracy), "of cases predicted correctly"),
        (_number(report.auc), "AUC: 0.5 is chance, 1 is perfect"),
        (_share(report.sensitivity), f"of cases with {positive} found"),
    ]
    if report.auc is not None:
        top = report.lift(10).iloc[0]
        tiles.append((f"{top['lift']:.1f}\N{MULTIPLICATION SIGN}", "lift in the top tenth"))
        words += (
            f"Of all cases, {report.base_rate:.1%} have {positive}; of the tenth that it scores "
            f"highest, {top['response']:.1%} do. Selecting that tenth reaches "
            f"{top['captured']:.1%} of the cases with {positive}."
        )
    return _tiles(*tiles) + tag("p", words)


def measures(report: Report) -> str:
    intervals = report.intervals()
    rows = []
    for name, value in report.measures().items():
        written, title = _share if name in _SHARES else _number, MEASURES[name]
        interval = " to ".join(map(written, intervals.get(name) or ()))
        rows.append([title[0].upper() + title[1:], _MEANINGS[name], written(value), interval])
    html = tag("p", report.positive_words(), "note")
    html += table(["Measure", "Meaning", "Value", "95% interval"], rows, words=2)
    if len(report.classes) > 2:
        names = [visible(label) for label in report.subject.target.labels]
        html += tag("h3", "Each class against the rest")
        html += frame_table(report.per_class().assign(**{"class": names}))
    if report.auc is not None:
        html += tag("h3", f"Lift for {report.positive_name}, by tenths of the cases")
        html += _lift_table(report)
    return html


def _lift_table(report: Report) -> str:
    header = ["Tenth", "Cases", "Positives", "Rate", "Lift", "Cumulative lift", "Captured so far"]
    rows = [
        [
            f"{place}" + " (highest scores)" * (place == 1),
            amount(row["weight"]),
            amount(row["positives"]),
            _share(row["response"]),
            f"{row['lift']:.2f}",
            f"{row['cumulative_lift']:.2f}",
            _share(row["cumulative_captured"]),
        ]
        for place, row in enumerate(report.lift(10).to_dict("records"), start=1)
    ]
    note = "Cases with the same score are shared evenly between tenths, which can give fractions."
    return table(header, rows) + tag("p", note, "note")
