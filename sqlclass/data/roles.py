"""What each column is for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypedDict

from sqlclass.data.source import About, Source
from sqlclass.errors import SqlclassError, not_found, warn
from sqlclass.types import Family

Names = str | Iterable[str]


class RoleArguments(TypedDict, total=False):
    target: str | None
    features: Names | None
    exclude: Names | None
    key: Names | None
    weight: str | None
    frequency: str | None
    categorical: Names | None
    ordinal: Names | Mapping[str, Sequence[object] | None] | None


@dataclass(frozen=True)
class Roles:
    target: str | None = None
    features: tuple[str, ...] | None = None
    exclude: tuple[str, ...] = ()
    key: tuple[str, ...] = ()
    weight: str | None = None
    frequency: str | None = None
    categorical: tuple[str, ...] = ()
    ordinal: Mapping[str, tuple[object, ...] | None] = field(default_factory=dict)
    """Each ordinal column's levels from low to high, or None for its type's own order."""

    def updated(self, source: Source, arguments: Mapping[str, Any]) -> Roles:
        """These roles with some changed, checked against the source's columns."""
        roles = replace(
            self, **{role: _read(source, role, given) for role, given in arguments.items()}
        )
        roles._check(source)
        return roles

    def candidates(self, source: Source) -> list[str]:
        """The columns that may be features, in the source's order, which settles ties."""
        taken = {*self._special(), *self.exclude}
        wanted = set(source.columns if self.features is None else self.features) - taken
        if self.target is not None:
            self._passes_doubt(source, self.target)
        return [
            name for name in source.columns if name in wanted and self._passes_doubt(source, name)
        ]

    def named_or_features(self, source: Source, columns: Names | None) -> list[str]:
        """The `columns`; without them, the candidates whose type can be learned from."""
        if columns is not None:
            return find_columns(source, columns)
        candidates = self.candidates(source)
        return [n for n in candidates if source.columns[n].family is not Family.UNSUPPORTED]

    def _passes_doubt(self, source: Source, name: str) -> bool:
        """Whether to learn from a column, given what its file left open. Raises if one must ask."""
        doubt = source.doubts.get(name)
        if doubt is None:
            return True
        is_category = name in self.categorical or self.ordinal.get(name) is not None
        if doubt.about is About.TYPE:
            if not is_category:
                raise SqlclassError(
                    f"{doubt.message} Or list the column in categorical= or exclude=."
                )
        elif doubt.about is About.NAME:
            if not is_category and name not in (self.target, *(self.features or ())):
                warn(doubt.message)
                return False
        elif name == self.target:
            raise SqlclassError(doubt.message)
        elif doubt.about is About.CASE:
            warn(doubt.message)
        return True

    def required_target(self) -> str:
        if self.target is None:
            raise SqlclassError("The data has no target. Name the column to predict with target=.")
        return self.target

    def _special(self) -> dict[str, str]:
        named = [("target", self.target), ("weight", self.weight), ("frequency", self.frequency)]
        role_of: dict[str, str] = {}
        for role, name in [*named, *(("key", name) for name in self.key)]:
            if name is not None and role_of.setdefault(name, role) != role:
                raise SqlclassError(f"Column {name!r} cannot be both {role_of[name]} and {role}.")
        return role_of

    def _check(self, source: Source) -> None:
        role_of = self._special()
        for name in self.features or ():
            if name in role_of:
                raise SqlclassError(f"Column {name!r} cannot be both {role_of[name]} and feature.")
        for name in self.categorical:
            if name in self.ordinal:
                raise SqlclassError(f"Column {name!r} cannot be both categorical and ordinal.")
        for amount in (self.weight, self.frequency):
            if amount is not None and not source.columns[amount].is_number:
                source.require_type(amount)
                raise SqlclassError(
                    f"The {role_of[amount]} column {amount!r} must hold numbers, "
                    f"not {source.columns[amount].name}."
                )


def _read(source: Source, role: str, given: Any) -> Any:
    known = [known.name for known in fields(Roles)]
    if role not in known:
        raise not_found("column role", role, known)
    if given is None:
        return getattr(Roles(), role)
    if role in ("target", "weight", "frequency"):
        if not isinstance(given, str):
            raise SqlclassError(f"{role} must be the name of one column, not {given!r}.")
        return source.find(given)
    if role != "ordinal":
        return tuple(dict.fromkeys(find_columns(source, given)))
    if not isinstance(given, Mapping):
        return dict.fromkeys(find_columns(source, given))
    return {source.find(name): _levels(name, levels) for name, levels in given.items()}


def _levels(name: str, levels: object) -> tuple[object, ...] | None:
    if levels is None:
        return None
    if isinstance(levels, str) or not isinstance(levels, Iterable):
        raise SqlclassError(f"ordinal must list the levels of {name!r} in order, not {levels!r}.")
    return tuple(levels)


def find_columns(source: Source, given: Names) -> list[str]:
    """The columns' own spellings of one name or several."""
    names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    for name in names:
        if not isinstance(name, str):
            raise SqlclassError(f"Expected the name of a column, not {name!r}.")
    return [source.find(name) for name in names]
