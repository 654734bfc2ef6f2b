"""What a model remembers about a column."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlclass.errors import SqlclassError, not_found
from sqlclass.types import ColumnType, Family, Plain


@dataclass(frozen=True)
class Feature:
    """A feature, or the target, whose categories are the classes."""

    name: str
    type: ColumnType
    categories: tuple[Plain, ...] | None = None
    """The values seen in training, sorted (an ordinal's levels, in order). None if ordered."""
    is_ordinal: bool = False

    def __post_init__(self) -> None:
        # A loaded file passes through here too, and nothing in it may turn into SQL unchecked.
        if self.type.family is Family.UNSUPPORTED:
            raise SqlclassError(f"Column {self.name!r} has the unsupported type {self.type.name}.")
        if self.categories is None and not self.type.is_ordered:
            raise SqlclassError(f"Column {self.name!r} is a {self.type.name} with no categories.")
        values = self.categories or ()
        if len(set(values)) < len(values) or not all(map(self.type.holds, values)):
            raise SqlclassError(f"Column {self.name!r} has categories that do not fit its type.")

    @property
    def is_category(self) -> bool:
        return self.categories is not None

    @property
    def is_nominal(self) -> bool:
        return self.is_category and not self.is_ordinal

    @property
    def values(self) -> tuple[Plain, ...]:
        """The categories; empty for an ordered column."""
        return self.categories or ()

    @property
    def labels(self) -> list[str]:
        """The categories as text."""
        return [self.type.show(value) for value in self.values]

    def place_of(self, value: object) -> int | None:
        """Where a user's value stands in the categories. Its text will do, as on a command line."""
        return self._places.get(value) if isinstance(value, Hashable) else None

    def required_place(self, what: str, value: object) -> int:
        place = self.place_of(value)
        if place is None:
            raise not_found(what, value, self.labels)
        return place

    @cached_property
    def _places(self) -> dict[object, int]:
        forms = (self.type.show, self.type.python)
        return {form(plain): place for form in forms for place, plain in enumerate(self.values)}


def check_names(features: Sequence[Feature]) -> None:
    """For the checks on a model, which may come from a file."""
    if len({feature.name for feature in features}) < len(features):
        raise SqlclassError("Two of its features have the same name.")
