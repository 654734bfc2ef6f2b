"""What every preparation step offers, and how it chooses its columns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from sqlclass.data.dataset import Dataset
from sqlclass.data.features import Feature
from sqlclass.data.survey import Survey, is_category, survey
from sqlclass.errors import SqlclassError
from sqlclass.prepare.changes import Change
from sqlclass.prepare.summaries import quietly
from sqlclass.settings import Settings, as_tuple
from sqlclass.types import Family


@dataclass(frozen=True, repr=False)
class Step(Settings, ABC):
    """Settings only. A `Pipeline` fits it on the training rows."""

    @abstractmethod
    def changes(self, data: Dataset) -> Iterable[Change]: ...

    @property
    def needs_classes(self) -> bool:
        return False


@dataclass(frozen=True, repr=False)
class ColumnStep(Step):
    """Changes the named columns or, if none is named, every feature that it suits."""

    takes: ClassVar[str] = "numbers, text, booleans, dates and times"

    columns: str | Sequence[str] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if self.columns is not None and not isinstance(self.columns, str):
            object.__setattr__(self, "columns", as_tuple("columns", self.columns))

    def suits(self, data: Dataset, name: str) -> bool:
        return True

    def chosen(self, data: Dataset) -> list[str]:
        types = data.source.columns

        def is_suitable(name: str) -> bool:
            return types[name].family is not Family.UNSUPPORTED and self.suits(data, name)

        if self.columns is None:
            return list(filter(is_suitable, data.roles.candidates(data.source)))
        given = [self.columns] if isinstance(self.columns, str) else self.columns
        names = list(dict.fromkeys(changeable(data, name) for name in given))
        for name in names:
            if not is_suitable(name):
                kind = "category" if is_category(data, name) else "column"
                raise SqlclassError(
                    f"{type(self).__name__} takes {self.takes}, but {name!r} is a "
                    f"{types[name].name} {kind}."
                )
        return names

    def survey(self, data: Dataset) -> Survey:
        """A look at the chosen columns. Identifiers are left out, unless they were named."""
        is_named = self.columns is not None or data.roles.features is not None
        return survey_of(data, self.chosen(data), is_named=is_named, classes=self.needs_classes)


def survey_of(data: Dataset, names: Sequence[str], *, is_named: bool, classes: bool) -> Survey:
    source, target = data.source, data.roles.required_target()
    others = [name for name in source.columns if name not in names]
    narrowed = data.with_roles(features=names if is_named else None, exclude=others, key=None)
    as_number = not classes and source.columns[target].is_number
    with quietly():
        return survey(narrowed, regression=as_number, needs_features=False)


def readable_column(data: Dataset, name: str) -> str:
    """The column's own spelling, if a step may read it."""
    name, roles = data.source.find(name), data.roles
    for role in ("target", "weight", "frequency"):
        if name == getattr(roles, role):
            raise SqlclassError(
                f"Column {name!r} is the {role}, so a preparation step cannot read or change it. "
                "Use db.query() for that."
            )
    return name


def changeable(data: Dataset, name: str) -> str:
    name = readable_column(data, name)
    if name in data.roles.key:
        raise SqlclassError(f"Column {name!r} is a key, so a preparation step cannot change it.")
    return name


def new_name(data: Dataset, name: str) -> str:
    """The name for a column that a step makes. It replaces one that has that name."""
    exists = name.lower() in map(str.lower, data.source.columns)
    return changeable(data, name) if exists else name


def bare_feature(data: Dataset, name: str) -> Feature:
    """A column's name and type. A change holds whichever of its categories it needs."""
    column_type = data.source.columns[name]
    return Feature(name, column_type, None if column_type.is_ordered else ())
