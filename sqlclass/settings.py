"""Checks on the settings that users pass."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, Self, TypeVar

from sqlclass.errors import SqlclassError, listing, not_found

Part = TypeVar("Part")


@dataclass(frozen=True, repr=False)
class Settings:
    """A frozen dataclass that names a misspelt setting and prints only what is not default."""

    def __new__(cls, *values: object, **settings: object) -> Self:
        known = [field.name for field in fields(cls)]
        for name in settings:
            if name not in known:
                raise not_found(f"{cls.__name__} setting", name, known)
        return super().__new__(cls)

    def with_settings(self, changes: Mapping[str, Any]) -> Self:
        """A copy with other settings. A dot reaches into one, as in "prune.cp".

        What wraps a `learner` passes on to it the names that it does not have itself.
        """
        known = [field.name for field in fields(self)]
        own: dict[str, Any] = {}
        inner: dict[str, dict[str, Any]] = defaultdict(dict)
        for name, value in changes.items():
            part, _, rest = name.partition(".")
            if part not in known and "learner" in known:
                part, rest = "learner", name
            if part not in known:
                raise not_found(f"{type(self).__name__} setting", part, known)
            if rest:
                inner[part][rest] = value
            else:
                own[part] = value
        for part, settings in inner.items():
            own[part] = changed_part(part, own.get(part, getattr(self, part)), settings)
        return replace(self, **own)

    def __repr__(self) -> str:
        changed = [
            f"{field.name}={value!r}"
            for field in fields(self)
            if (value := as_builtin(getattr(self, field.name))) != field.default
        ]
        return f"{type(self).__name__}({', '.join(changed)})"


def as_builtin(value: Any) -> Any:
    """An array as lists, and a Series or a DataFrame's rows by their labels. Else the value."""
    if hasattr(value, "to_dict"):
        return value.T.to_dict()
    return value.tolist() if hasattr(value, "tolist") else value


def changed_part(name: str, part: Part, changes: Mapping[str, Any]) -> Part:
    if not isinstance(part, Settings):
        raise SqlclassError(f"{name} is {part!r}, which has no setting {listing(changes)}.")
    return part.with_settings(changes)


def check_whole(name: str, value: object, least: int, most: float = math.inf) -> None:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise SqlclassError(f"{name} must be a whole number {_span(least, most)}, not {value!r}.")


def check_number(name: str, value: object, least: float, most: float = math.inf) -> None:
    if not _is_finite(value) or not least <= float(value) <= most:  # type: ignore[arg-type]
        raise SqlclassError(f"{name} must be a number {_span(least, most)}, not {value!r}.")


def check_share(name: str, value: object) -> None:
    if not _is_finite(value) or not 0 < float(value) < 1:  # type: ignore[arg-type]
        raise SqlclassError(f"{name} must be a share above 0 and below 1, not {value!r}.")


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):
        raise SqlclassError(f"{name} must be one of {listing(choices)}, not {value!r}.")


def check_seed(value: object) -> None:
    check_whole("seed", value, 0, 2**32 - 1)


def check_name(setting: str, value: object) -> None:
    if not isinstance(value, str) or not value:
        raise SqlclassError(f"{setting} must be a name, not {value!r}.")


def as_tuple(setting: str, given: object) -> tuple[Any, ...]:
    """One value or several."""
    is_several = isinstance(given, Iterable) and not isinstance(given, str)
    values = tuple(given) if is_several else (given,)  # type: ignore[arg-type]
    if not values:
        raise SqlclassError(f"{setting} must not be empty.")
    return values


def _is_finite(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _span(least: float, most: float) -> str:
    if least == -math.inf:
        return "that is finite"
    return f"of at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
