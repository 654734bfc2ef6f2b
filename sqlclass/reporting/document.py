"""The report for a manager: findings first, then the model, the details and the SQL."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape
from statistics import fmean
from typing import Any

from sqlclass.charts.bars import Panel
from sqlclass.charts.picture import Chart, require_matplotlib
from sqlclass.data.dataset import Dataset
from sqlclass.errors import SqlclassError
from sqlclass.evaluate import plots
from sqlclass.evaluate.regression import RegressionReport
from sqlclass.evaluate.report import Report
from sqlclass.evaluate.truth import read_truth
from sqlclass.export.dialects import dialect_named
from sqlclass.reporting import description, findings
from sqlclass.reporting.features import feature_chart, feature_panels
from sqlclass.reporting.markup import tag
from sqlclass.reporting.page import Page
from sqlclass.reporting.pictures import core, is_tree, plot_importance, plot_pruning

_MOST_FEATURES = 6
_MOST_FEATURES_COUNTED = 24
_FEATURE_BINS = 5
_MOST_SQL_CHARACTERS = 500_000


def build_page(
    model: Any,
    data: Dataset,
    train: Dataset | None,
    positive: object,
    title: str | None,
    dialect: str,
) -> Page:
    require_matplotlib()
    dialect_named(dialect)
    report = model.evaluate(data, positive=positive)
    has_classes = isinstance(report, Report)
    on_train = None
    if train is not None:
        on_train = model.evaluate(train, positive=report.positive if has_classes else None)

    tested = f"Measured on {report.rows:,} rows."
    if report.rows_without_target:
        tested += f" Another {report.rows_without_target:,} have no target."
    opening = findings.headline(report)
    if train is None and report.rows == model.rows:
        caution = (
            "The model learned from just as many rows as it is measured on here. If they are the "
            "same rows, expect it to do worse on new ones."
        )
        opening += tag("p", caution, "caution")
    figures = "".join(
        f"<figure>{chart.html()}{tag('figcaption', caption)}</figure>"
        for chart, caption in (*_result_charts(report, on_train), *_model_charts(model))
    )
    sections = [
        ("Summary", opening),
        *description.sections(model),
        ("Charts", f'<div class="charts">{figures}</div>'),
        *_features(model, data),
    ]
    if has_classes:
        sections.append(("Measures", findings.measures(report)))
    elif report.has_leaves:
        sections.append(("Errors by leaf", description.frame_table(report.by_leaf())))
    sections.append(("SQL", _sql(model, dialect)))
    title = f"Predicting {model.target.name}" if title is None else str(title)
    return Page.of(title, f"{description.summary(model)} {tested}", sections)


def _result_charts(
    report: Report | RegressionReport, on_train: Report | RegressionReport | None
) -> Iterator[tuple[Chart, str]]:
    shown = {"Model": report} if on_train is None else {"Test": report, "Training": on_train}
    if isinstance(report, Report):
        if report.auc is not None:
            gap = " A wide gap between training and test means overfitting." * (len(shown) > 1)
            yield plots.plot_gains(shown), "How many of the positives the best scores reach."
            yield plots.plot_lift(shown), f"How much better than picking cases at random.{gap}"
            yield plots.plot_roc(shown), "The nearer the top left corner, the better the ranking."
            yield report.plot_cutoffs(), "A higher cut-off finds fewer, with fewer false alarms."
        yield report.plot_confusion(), "What was predicted for each class. The diagonal is right."
    yield plots.plot_calibration(shown), "On the dotted line, what was predicted came true."


def _model_charts(model: Any) -> Iterator[tuple[Chart, str]]:
    if is_tree(model) and core(model).depth:
        yield plot_importance(model), "How much each feature's splits contribute to the tree."
    if is_tree(model) and len(core(model).pruning) > 1:
        yield plot_pruning(model), "The sizes of tree that were tried, and the one that was kept."


def _features(model: Any, data: Dataset) -> Iterator[tuple[str, str]]:
    features = list(model.used_features)
    if not features:
        return
    if is_tree(model):
        weights = core(model).importance().set_index("feature")["importance"]
        features.sort(key=lambda one: -weights.get(one.name, 0))
    most = _MOST_FEATURES if is_tree(model) else _MOST_FEATURES_COUNTED
    counted = {data.source.find(one.name): one for one in features[:most]}
    levels = {name: one.labels for name, one in counted.items() if one.is_category}
    truth = read_truth(data, model.target)
    panels = feature_panels(truth, list(counted), _FEATURE_BINS, levels)
    if not is_tree(model):
        panels.sort(key=_spread, reverse=True)
    note = "The measured rows, by each column that the model reads."
    if len(features) > _MOST_FEATURES:
        note = f"The measured rows, by {_MOST_FEATURES} of the model's {len(features)} columns."
    yield "Features", tag("p", note, "note") + feature_chart(truth, panels[:_MOST_FEATURES]).html()


def _spread(panel: Panel) -> float:
    """How much the bars differ from each other: the weighted sum of squares between them."""
    weights = [bar.weight for bar in panel.bars]
    return sum(
        weight * (part - mean) ** 2
        for parts in zip(*(bar.parts for bar in panel.bars), strict=True)
        for mean in [fmean(parts, weights)]
        for part, weight in zip(parts, weights, strict=True)
    )


def _sql(model: Any, dialect: str) -> str:
    note = f"This query ({dialect}) scores new rows. Put your table's name in place of your_table."
    try:
        if hasattr(core(model), "using_reference"):
            # Its own SQL would hand the training rows to whoever gets the file.
            if not hasattr(model, "using_reference"):
                return tag("p", "Its SQL holds training rows, so it is left out. Use to_sql.")
            note += " The training rows are left out: load reference_table() as reference_rows."
            model = model.using_reference("reference_rows")
        sql = model.to_sql(dialect, table="your_table")
    except SqlclassError as error:
        return tag("p", f"There is no SQL for {dialect}. {error}")
    if len(sql) > _MOST_SQL_CHARACTERS:
        return tag("p", f"The query has {len(sql):,} characters, too many to show. Use to_sql.")
    return tag("p", note, "note") + f"<pre>{escape(sql)}</pre>"
