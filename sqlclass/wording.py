"""Names, numbers and lists, as people read them."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from os.path import commonprefix

from sqlclass.types import ColumnType, Family, Plain

_READS_PLAINLY = re.compile(r"[^\s,{}'\"]+( [^\s,{}'\"]+)*")
_FRACTION = re.compile(r"(?P<zeros>-?[0.]*)(?P<digits>[\d.]*)(?P<exponent>.*)")
_MOST_DIGITS_IN_FULL = 10
_DIGITS_KEPT = 6


def readable(text: str) -> str:
    """Text as it is, or in quotes if it could be mistaken for part of the layout."""
    return text if _READS_PLAINLY.fullmatch(text) and text.isprintable() else repr(text)


def abridged(parts: Sequence[str], most: int) -> list[str]:
    """The first parts, and a count of the rest."""
    more = [f"... {len(parts) - most:,} more"] if len(parts) > most else []
    return [*parts[:most], *more]


def short_forms(column_type: ColumnType, values: Iterable[Plain]) -> dict[Plain, str]:
    """Each value in words. A long fraction is broken off with "...", once unlike the others.

    Rounding would move a cut past the values beside it. Digits that are broken off are all true.
    """
    texts = {value: column_type.show(value) for value in sorted(values)}
    if column_type.family is not Family.FLOAT:
        return texts
    shared = dict.fromkeys(texts, 0)
    for low, high in pairwise(texts):
        shared[high] = len(commonprefix([texts[low], texts[high]]))  # noqa: RUF071 (no paths)
        shared[low] = max(shared[low], shared[high])
    return {value: _broken_off(text, shared[value] + 1) for value, text in texts.items()}


def is_long(number: float) -> bool:
    return float(f"{number:.{_MOST_DIGITS_IN_FULL}g}") != number


def _broken_off(number: str, least_length: int) -> str:
    parts = _FRACTION.fullmatch(number)
    assert parts
    if not is_long(float(number)) or "." not in number:
        return number
    kept = parts.start("digits") + _DIGITS_KEPT + ("." in parts["digits"])
    length = max(kept, number.index(".") + 2, least_length)
    is_shorter = length + len("...") < parts.end("digits")
    return f"{number[:length]}...{parts['exponent']}" if is_shorter else number
