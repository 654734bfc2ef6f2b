"""What a report is about."""

from dataclasses import dataclass

from sqlclass.data.features import Feature
from sqlclass.evaluate.display import shown
from sqlclass.scoring.scorer import Scorer


@dataclass(frozen=True)
class Subject:
    name: str
    """The learner, or the score column."""
    target: Feature
    rows_without_target: int = 0
    leaves: int | None = None

    def facts(self, rows: int) -> dict[str, object]:
        return {
            "model": self.name,
            "target": self.target.name,
            "rows": rows,
            "rows_without_target": self.rows_without_target,
        }

    def heading(self, rows: int) -> str:
        words = f"{self.name} for {shown(self.target.name)}: {rows:,} rows."
        if self.rows_without_target:
            words += f" {self.rows_without_target:,} rows without a target were left out."
        return words


def leaf_count(model: Scorer) -> int | None:
    """The leaves of a tree, also of one inside a model that wraps it."""
    leaves = getattr(model.innermost, "leaves", None)
    return None if leaves is None else len(leaves)
