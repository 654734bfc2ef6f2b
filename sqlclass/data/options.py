"""The options that say how a file is written, where the file itself cannot."""

from __future__ import annotations

import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, TypedDict

from sqlclass.errors import SqlclassError
from sqlclass.settings import check_choice, check_whole

CHOICES = {
    "decimal": (".", ","),
    "date_order": ("dmy", "mdy", "ymd"),
    "ragged": ("pad", "skip"),
    "labels": ("merge", "exact"),
}
_MISSING_MARKERS = ("", "NA", "N/A", "#N/A", "?", "NULL", "NAN", "NONE", "\\N")


class FileArguments(TypedDict, total=False):
    encoding: str | None
    delimiter: str | None
    skip: int | None
    footer: int | None
    ragged: str | None
    decimal: str | None
    date_order: str | None
    na_values: str | Iterable[str] | None
    labels: str | None
    sheet: str | int | None


@dataclass(frozen=True)
class FileOptions:
    encoding: str = "utf-8"
    delimiter: str | None = None
    skip: int | None = None
    footer: int | None = None
    ragged: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    na_values: tuple[str, ...] = ()
    labels: str | None = None
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        for option, choices in CHOICES.items():
            if (given := getattr(self, option)) is not None:
                check_choice(option, given, choices)
        for option in ("skip", "footer"):
            if (given := getattr(self, option)) is not None:
                check_whole(option, given, 0)
        mark = self.delimiter
        if mark is not None and (not isinstance(mark, str) or len(mark) != 1 or mark in '"\r\n'):
            raise SqlclassError(f"delimiter must be one character, such as ';', not {mark!r}.")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except (LookupError, TypeError):
            raise SqlclassError(
                f"There is no encoding {self.encoding!r}. Common ones are cp1252 and utf-16."
            ) from None

    @classmethod
    def split_from(cls, arguments: Mapping[str, Any]) -> tuple[FileOptions, dict[str, Any]]:
        """The options among `arguments`, and the other arguments."""
        others = dict(arguments)
        given = {option.name: others.pop(option.name, None) for option in fields(cls)}
        if (markers := given["na_values"]) is not None:
            is_one = isinstance(markers, str) or not isinstance(markers, Iterable)
            given["na_values"] = tuple(map(str, [markers] if is_one else markers))
        if given["delimiter"] in ("tab", "\\t"):
            given["delimiter"] = "\t"
        return cls(**{name: value for name, value in given.items() if value is not None}), others

    @property
    def missing_markers(self) -> list[str]:
        """What stands for a missing number or date, in upper case."""
        return [*_MISSING_MARKERS, *(marker.strip().upper() for marker in self.na_values)]
