"""The report on a classifier or a score column, as people and scripts read it."""

from __future__ import annotations

from typing import Any

from sqlclass.data.connected import Connected
from sqlclass.evaluate.display import Table, amount, plain, records, shown
from sqlclass.evaluate.measures import MEASURES
from sqlclass.evaluate.plotted import Plotted
from sqlclass.evaluate.tables import Tabulated

_MOST_CLASSES_PRINTED = 20


class Report(Tabulated, Plotted, Connected):
    """Measures, tables and charts, from rows that were scored once. What is undefined is None.

    Sensitivity, precision, AUC, lift and their like are for the `positive` class against the
    rest. Each table of that kind names the class in its column `positive_class`.
    """

    instead_of_pickling = "Keep its to_dict(), or tables such as lift(). Models can be pickled."

    def to_dict(self) -> dict[str, Any]:
        """The measures in JSON's types, with None for what is undefined."""
        content = self.subject.facts(self.rows) | {
            "classes": self.classes,
            "positive": self.positive,
            **self.measures(),
            "accuracy_interval": self.accuracy_interval(),
            "auc_interval": self.auc_interval(),
            "confusion": self._matrix(),
            "per_class": records(self.per_class()),
            "averages": records(self.averages()),
        }
        return dict(plain(content))

    def positive_words(self) -> str:
        why = f"the {'rarer' if len(self.classes) == 2 else 'rarest'}; " if self._is_rarest else ""
        return f"Positive class: {self._names()[self._place]} ({why}{self.base_rate:.1%} of cases)."

    def sections(self) -> list[str | Table]:
        intervals = self.intervals()
        measures = [
            (MEASURES[name], value, _interval_words(intervals.get(name)))
            for name, value in self.measures().items()
        ]
        sections: list[str | Table] = [
            f"{self.subject.heading(self.rows)} {self.positive_words()}",
            Table("", ("measure", "value", "95% interval"), measures),
        ]
        names = self._names()
        if len(names) > _MOST_CLASSES_PRINTED:
            return [*sections, f"For all {len(names):,} classes, see confusion and per_class()."]
        cells = [[name, *map(amount, row)] for name, row in zip(names, self._matrix(), strict=True)]
        sections.append(Table("Confusion matrix", ["actual \\ predicted", *names], cells))
        if len(names) > 2:
            by_class = self.per_class().assign(**{"class": names})
            sections += [Table.of("Each class against the rest", by_class)]
            sections += [Table.of("", self.averages())]
        return sections

    def __repr__(self) -> str:
        return (
            f"<Report on {self.rows:,} rows: accuracy {self.accuracy:.4f}, "
            f"positive class {self.positive!r}>"
        )

    def _names(self) -> list[str]:
        return [shown(label) for label in self.subject.target.labels]


def _interval_words(interval: tuple[float, float] | None) -> str:
    return " " if interval is None else f"{interval[0]:.4f} to {interval[1]:.4f}"
