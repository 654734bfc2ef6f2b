"""Charts of reports. Each takes one report, or several to lay over each other."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from sqlclass.charts.curves import Curve, Guide, Scale, line_chart
from sqlclass.charts.maps import heat_map
from sqlclass.charts.picture import Chart
from sqlclass.charts.style import learner_words, shortened
from sqlclass.errors import SqlclassError
from sqlclass.evaluate.display import Displayed
from sqlclass.evaluate.residuals import Residuals
from sqlclass.evaluate.tables import Tabulated
from sqlclass.settings import check_choice

Reports: TypeAlias = Displayed | Sequence[Displayed] | Mapping[str, Displayed]

_SELECTED = Scale("Share of cases selected, highest scores first", "share")
_CUTOFF_STEPS = 100
_CUTOFF_MEASURES = ("sensitivity", "specificity", "precision", "accuracy", "f1", "selected")
_DASHES = ("-", "--", ":", "-.")


def plot_lift(reports: Reports, bins: int = 10, *, cumulative: bool = True) -> Chart:
    """How many times the base rate the best scores respond at."""
    named, positive = _of_classes(reports)
    column, words = ("cumulative_lift", "Cumulative lift") if cumulative else ("lift", "Lift")
    curves = [
        Curve(name, table["cumulative_share"], table[column], has_points=bins <= 25)
        for name, report in named
        for table in [report.lift(bins)]
    ]
    up, guide = Scale("Times the overall rate", "positive"), Guide("At random", (0, 1), (1, 1))
    return line_chart(f"{words} for {positive}", _SELECTED, up, curves, guide)


def plot_gains(reports: Reports, bins: int = 100) -> Chart:
    """The share of the positives that the best scores capture."""
    named, positive = _of_classes(reports)
    curves = [
        Curve(name, [0, *table["cumulative_share"]], [0, *table["cumulative_captured"]])
        for name, report in named
        for table in [report.lift(bins)]
    ]
    up = Scale("Share of positives captured", "share")
    return line_chart(f"Gains for {positive}", _SELECTED, up, curves, _diagonal("At random"))


def plot_roc(reports: Reports) -> Chart:
    """Sensitivity against the false positive rate, with each AUC."""
    named, positive = _of_classes(reports)
    curves = []
    for name, report in named:
        table, area = report.roc(300), "undefined" if report.auc is None else f"{report.auc:.3f}"
        curves.append(Curve(f"{shortened(name, 40)} (AUC {area})", table["fpr"], table["tpr"]))
    across, up = Scale("False positive rate", "share"), Scale("True positive rate", "share")
    return line_chart(f"ROC curve for {positive}", across, up, curves, _diagonal("At random"))


def plot_precision_recall(reports: Reports) -> Chart:
    """Precision against recall, with a point for each threshold if there are few."""
    named, positive = _of_classes(reports)
    curves = [
        Curve(name, table["recall"], table["precision"], len(table) <= 25, is_stepped=True)
        for name, report in named
        for table in [report.precision_recall(300)]
    ]
    across, up = Scale("Recall", "share"), Scale("Precision", "share")
    return line_chart(f"Precision and recall for {positive}", across, up, curves)


def plot_cutoffs(
    reports: Reports, measures: str | Sequence[str] | None = None, **stakes: Any
) -> Chart:
    """Rates at each cut-off; or the cost, given `costs`; or the profit, given `revenue`."""
    named, positive = _of_classes(reports)
    if unknown := stakes.keys() - {"costs", "revenue", "contact_cost"}:
        raise SqlclassError(f"A cut-off chart takes costs, revenue or contact_cost, not {unknown}.")
    tables = [report.cutoffs(report.even_cutoffs(_CUTOFF_STEPS), **stakes) for _, report in named]
    amounts = [name for name in ("profit", "cost") if name in tables[0]]
    usual = amounts or _CUTOFF_MEASURES[: 4 if len(named) == 1 else 2]
    measures = [measures] if isinstance(measures, str) else measures or usual
    for measure in measures:
        check_choice("measures", measure, (*_CUTOFF_MEASURES, *amounts))
    curves = []
    for place, ((name, _), table) in enumerate(zip(named, tables, strict=True)):
        for at, measure in enumerate(measures):
            x, y = table["cutoff"], table[measure]
            if len(named) == 1:
                curves.append(Curve(measure.capitalize(), x, y))
            else:
                dashes = _DASHES[at % len(_DASHES)]
                curves.append(Curve(f"{name}: {measure}", x, y, shade=place, dashes=dashes))
    totals = " and ".join(name for name in amounts if name in measures)
    up = Scale(f"Total {totals}") if totals else Scale("Rate", "share")
    across = Scale("Cut-off: a score above it counts as positive")
    return line_chart(f"Cut-offs for {positive}", across, up, curves)


def plot_calibration(reports: Reports, bins: int = 10) -> Chart:
    """What was predicted against what came true. A regression has its own fixed bands."""
    numeric = [(name, one) for name, one in _named(reports) if isinstance(one, Residuals)]
    if len(numeric) == len(_named(reports)):
        tables = [(name, report.calibration()) for name, report in numeric]
        subject, kind, words = numeric[0][1].subject.target.name, "number", "mean"
        ends = tables[0][1]["predicted"]
        low, high = ends.min(), max(ends.max(), ends.min() + 1e-6 * (abs(ends.min()) or 1))
        guide = Guide("Perfect", (low, low), (high, high))
    else:
        named, subject = _of_classes(reports)
        tables = [(name, report.calibration(bins)) for name, report in named]
        kind, words, guide = "share", "share", _diagonal("Perfect")
    curves = [Curve(name, t["predicted"], t["observed"], has_points=True) for name, t in tables]
    across, up = Scale(f"Predicted {words}", kind), Scale(f"Observed {words}", kind)
    return line_chart(f"Calibration for {subject}", across, up, curves, guide)


def plot_confusion(report: Displayed) -> Chart:
    """The confusion matrix as a heat map."""
    named, _ = _of_classes(report)
    if len(named) > 1:
        raise SqlclassError("A confusion matrix shows one report. Draw one for each.")
    only = named[0][1]
    target = only.subject.target
    weights = only.confusion.to_numpy().tolist()
    return heat_map(f"Confusion matrix for {target.name}", target.labels, weights)


def _diagonal(name: str) -> Guide:
    return Guide(name, (0, 0), (1, 1))


def _named(reports: Reports) -> list[tuple[str, Tabulated | Residuals]]:
    given: list[tuple[object, object]]
    if isinstance(reports, Mapping):
        given = list(reports.items())
    else:
        given = [
            (None, one) for one in (reports if isinstance(reports, list | tuple) else [reports])
        ]
    if not given:
        raise SqlclassError("There is no report to draw.")
    named: dict[str, Tabulated | Residuals] = {}
    for name, one in given:
        report = getattr(one, "report", one) if isinstance(one, Displayed) else one
        if not isinstance(report, Tabulated | Residuals):
            raise SqlclassError(
                "Expected a report from model.evaluate(data), or a list or dict of them, "
                f"not {type(one).__name__}."
            )
        words = learner_words(report.subject.name) if name is None else str(name)
        named[f"{words} ({len(named) + 1})" if words in named else words] = report
    return list(named.items())


def _of_classes(reports: Reports) -> tuple[list[tuple[str, Tabulated]], str]:
    """The reports, all for the first one's positive class, and that class in words."""
    named: list[tuple[str, Tabulated]] = []
    for name, report in _named(reports):
        if not isinstance(report, Tabulated):
            raise SqlclassError("This chart needs classes. For a regression, use plot_calibration.")
        if named and report.positive != named[0][1].positive:
            report = report.for_class(named[0][1].positive)
        named.append((name, report))
    return named, named[0][1].positive_name
