"""Several whole counts side by side in one double, a word, so that one sum adds them all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from sqlclass import expressions as ex
from sqlclass.engines.base import Engine

_BITS_OF_A_WORD = 53


@dataclass(frozen=True)
class Packing:
    engine: Engine
    counts: int
    most: float | None = None
    """What no count will exceed. None if they are not whole, and so need a word each."""

    @property
    def bits(self) -> int:
        return _BITS_OF_A_WORD if self.most is None else max(1, int(self.most).bit_length())

    @property
    def in_a_word(self) -> int:
        return max(1, min(self.counts, _BITS_OF_A_WORD // self.bits))

    @property
    def words(self) -> int:
        return -(-self.counts // self.in_a_word)

    def word_of(self, label: ex.Expr) -> ex.Expr:
        """Which word has a label's count."""
        if self.in_a_word == 1:
            return label
        return self.engine.fill("trees/packing/word", label=label, in_a_word=self.in_a_word)

    def shifted(self, amount: ex.Expr, label: ex.Expr) -> ex.Expr:
        """What to add to that word, to add the amount to the count."""
        if self.in_a_word == 1:
            return amount
        return self.engine.fill(
            "trees/packing/shifted",
            amount=amount,
            label=label,
            in_a_word=self.in_a_word,
            bits=self.bits,
        )

    def pack(self, counts: Sequence[ex.Expr]) -> list[ex.Expr]:
        shifted = [
            ex.product([count, ex.number(self._unit(place))])
            if (place := at % self.in_a_word)
            else count
            for at, count in enumerate(counts)
        ]
        starts = range(0, self.counts, self.in_a_word)
        return [ex.add(shifted[start : start + self.in_a_word]) for start in starts]

    def unpack(self, words: Sequence[ex.Expr]) -> list[ex.Expr]:
        return [self._count(words, at) for at in range(self.counts)]

    def _count(self, words: Sequence[ex.Expr], at: int) -> ex.Expr:
        word, place = divmod(at, self.in_a_word)
        own = self._from(words[word], place)
        if place + 1 == self.in_a_word or at + 1 == self.counts:
            return own
        higher = self._from(words[word], place + 1)
        return self.engine.fill("trees/packing/lowest", word=own, higher=higher, unit=self._unit(1))

    def _from(self, word: ex.Expr, place: int) -> ex.Expr:
        if not place:
            return word
        return self.engine.fill("trees/packing/higher", word=word, fraction=1 / self._unit(place))

    def _unit(self, place: int) -> float:
        return 2.0 ** (self.bits * place)
