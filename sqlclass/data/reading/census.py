"""Decides what columns of text hold, from how many of their cells each spelling can read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sqlclass import expressions as ex
from sqlclass.data.options import CHOICES, FileOptions
from sqlclass.data.source import About, Doubt
from sqlclass.data.spellings import NUMBERS, POINT, Spelling, date_spellings, is_missing
from sqlclass.engines.base import Workspace
from sqlclass.errors import listing

_TEXT = ex.column("text")
_STRAY_SHARE = 0.05
_MOST_STRAY_WORDS = 3
_MANY_VALUES = 10
_DISTINCT_SHARE_OF_FREE_TEXT = 0.95
_FEWEST_CELLS_OF_FREE_TEXT = 20


@dataclass(frozen=True)
class Counts:
    known: int = 0
    different: int = 0
    codes: int = 0
    amounts: int = 0
    fits: Mapping[Spelling, int] = field(default_factory=dict)

    @property
    def readings(self) -> list[Spelling]:
        """The spellings that read every cell, the plainest first."""
        return [spelling for spelling, cells in self.fits.items() if cells == self.known]

    @property
    def rivals(self) -> dict[str, Spelling]:
        """The plainest reading under each convention, if the convention matters."""
        readings = self.readings
        only_spaces = sum(spelling.type == "BIGINT" for spelling in readings) > 1
        if only_spaces or any(spelling.convention is None for spelling in readings):
            return {}
        return {str(spelling.convention): spelling for spelling in reversed(readings)}

    @property
    def is_free_text(self) -> bool:
        return (
            self.known >= _FEWEST_CELLS_OF_FREE_TEXT
            and self.different >= _DISTINCT_SHARE_OF_FREE_TEXT * self.known
            and not self.amounts
            and not any(self.fits.values())
        )


@dataclass(frozen=True)
class Verdict:
    spelling: Spelling | None = None
    """None for text."""
    respelled: Mapping[str, str] = field(default_factory=dict)
    doubt: Doubt | None = field(default=None, compare=False)


class Census:
    """The cells of some columns, counted."""

    def __init__(
        self, workspace: Workspace, rows: ex.Expr, names: Sequence[str], options: FileOptions
    ) -> None:
        self._engine = engine = workspace.engine
        self._options, self._names = options, list(names)
        self._is_missing = is_missing(engine, _TEXT, options)
        cells = [ex.alias(ex.column(name), str(place)) for place, name in enumerate(names)]
        self._tally = workspace.materialize(engine.fill("files/tally", rows=rows, cells=cells))
        spellings = [
            *(one for one in NUMBERS if _allows(options.decimal, one)),
            *(
                one
                for one in date_spellings(options.date_order)
                if _allows(options.date_order, one)
            ),
        ]
        fits = [
            engine.fill("files/cells_read", value=one.value(engine, _TEXT)) for one in spellings
        ]
        query = engine.fill(
            "files/census", tally=self._tally, is_missing=self._is_missing, fits=fits
        )
        self.counts = dict.fromkeys(names, Counts())
        for place, known, different, codes, amounts, *read in engine.rows(query):
            by_spelling = dict(zip(spellings, read, strict=True))
            self.counts[self._names[place]] = Counts(known, different, codes, amounts, by_spelling)

    def verdicts(self, conventions: set[str], likely_mark: str | None) -> dict[str, Verdict]:
        """`conventions` are those that some column of the file proves it to follow.

        `likely_mark` is the decimal mark that the file's layout suggests, if it suggests one.
        """
        verdicts = {name: self._verdict(name, conventions, likely_mark) for name in self._names}
        labels = [
            name
            for name, verdict in verdicts.items()
            if verdict == Verdict() and not verdict.doubt and not self.counts[name].is_free_text
        ]
        return verdicts | self._lookalikes(labels)

    def _verdict(self, name: str, conventions: set[str], likely_mark: str | None) -> Verdict:
        counts = self.counts[name]
        if not counts.readings:
            return Verdict(doubt=self._strays(name))
        rivals = counts.rivals
        if len(rivals) < 2:
            return Verdict(counts.readings[0])
        proven = conventions & rivals.keys()
        # 1.234 is a plain number, unless something in the file speaks for decimal commas.
        if POINT in counts.readings and (likely_mark == "." or not (likely_mark or proven)):
            return Verdict(POINT)
        if len(proven) == 1:
            return Verdict(rivals[proven.pop()])
        example = self._unread(name, NUMBERS[0])[1][0]
        if "." in rivals:
            question = "its mark may be a decimal mark or stand between thousands"
            choices = [f'decimal="{mark}"' for mark in CHOICES["decimal"]]
        else:
            question = "no value shows whether the day or the month comes first"
            choices = [f'date_order="{one}"' for one in CHOICES["date_order"] if one in rivals]
        message = f"Column {name!r} holds {example!r}, and {question}. Pass {' or '.join(choices)}."
        return Verdict(doubt=Doubt(About.TYPE, message))

    def _strays(self, name: str) -> Doubt | None:
        """A doubt, if the column would be numbers or dates but for a few of its cells."""
        counts = self.counts[name]
        if not counts.known or counts.codes > _STRAY_SHARE * counts.known:
            return None
        best = max(counts.fits, key=counts.fits.__getitem__)
        read, unread = counts.fits[best], counts.known - counts.fits[best]
        are_amounts = counts.amounts == counts.known and (read or counts.different > _MANY_VALUES)
        if unread == counts.codes or not (read or are_amounts):
            return None
        words, examples = self._unread(name, best)
        are_rare = read > unread and unread <= max(1, _STRAY_SHARE * counts.known)
        are_markers = words <= _MOST_STRAY_WORDS and counts.different - words >= _MANY_VALUES
        if are_rare or are_markers:
            advice = f"Mend them, or pass na_values={examples!r} if they mean a missing value."
        elif are_amounts:
            advice = "Write them as plain numbers, with one decimal mark and no unit or brackets."
        elif best not in NUMBERS and read > unread:
            advice = "Write all of them in one way."
        else:
            return None
        return Doubt(
            About.TYPE,
            f"Column {name!r} holds {'numbers' if best in NUMBERS else 'dates or times'}, but "
            f"{unread:,} of its {counts.known:,} values cannot be read as such: "
            f"{listing(examples)}{' and others' * (words > len(examples))}. {advice}",
        )

    def _unread(self, name: str, spelling: Spelling) -> tuple[int, list[str]]:
        query = self._engine.fill(
            "files/strays",
            tally=self._tally,
            place=self._names.index(name),
            value=spelling.value(self._engine, _TEXT),
            is_missing=self._is_missing,
        )
        ((different, examples),) = self._engine.rows(query)
        return different, examples

    def _lookalikes(self, names: Sequence[str]) -> dict[str, Verdict]:
        if not names or self._options.labels == "exact":
            return {}
        query = self._engine.fill(
            "files/lookalikes",
            tally=self._tally,
            places=[ex.number(self._names.index(name)) for name in names],
            folded=self._engine.fill("files/folded", text=_TEXT),
        )
        groups: dict[str, list[list[str]]] = defaultdict(list)
        markers = {marker.strip().upper() for marker in self._options.na_values}
        for place, texts in self._engine.rows(query):
            if texts[0].strip().upper() not in markers:
                groups[self._names[place]].append(texts)
        return {name: self._about_labels(name, alike) for name, alike in groups.items()}

    def _about_labels(self, name: str, groups: list[list[str]]) -> Verdict:
        if self._options.labels == "merge":
            return Verdict(respelled={one: texts[0].strip() for texts in groups for one in texts})
        by_case = [texts for texts in groups if len({text.strip() for text in texts}) > 1]
        message = (
            f"Column {name!r} holds {listing((by_case or groups)[0])}, which differ only in letter "
            'case or spaces. Pass labels="merge" if they are the same, or labels="exact" if not.'
        )
        return Verdict(doubt=Doubt(About.CASE if by_case else About.SPACES, message))


def proven_conventions(columns: Iterable[Counts]) -> set[str]:
    """The decimal marks and date orders without which some column cannot be read."""
    return {one for counts in columns if len(counts.rivals) == 1 for one in counts.rivals}


def _allows(convention: str | None, spelling: Spelling) -> bool:
    return convention is None or spelling.convention in (None, convention)
