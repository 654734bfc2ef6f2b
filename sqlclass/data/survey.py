"""The first look at training data: classes, usable features, their ranges and categories."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.collation import are_collated, in_one_spelling
from sqlclass.data.dataset import Dataset
from sqlclass.data.features import Feature
from sqlclass.data.rereading import Rereading
from sqlclass.data.usable import Usable, usable_rows
from sqlclass.data.values import known_value, printed, raw_value
from sqlclass.engines.base import Engine
from sqlclass.errors import SqlclassError, listing, warn
from sqlclass.types import Family, Plain

MOST_CLASSES = 2_000
MOST_FEATURES = 5_000
MOST_CATEGORIES = 1_000_000

_FEWEST_ROWS_OF_AN_IDENTIFIER = 20
_DISTINCT_SHARE_OF_AN_IDENTIFIER = 0.95


@dataclass(frozen=True)
class Profile:
    """A column of the training rows."""

    feature: Feature
    value: ex.Expr
    """Reads the column from the source: text, a boolean or a number; NULL where missing."""
    has_missing: bool
    low: float = 0
    high: float = 0
    """The range of an ordered column, as plain values."""
    printed: tuple[str, ...] = ()
    """The categories as the engine prints them."""

    def code(self, engine: Engine) -> ex.Expr:
        """The category's place in `feature.categories`, from 0; NULL where missing."""
        if not self.printed:
            return ex.cast(exp.Null(), exp.DType.INT)
        texts = [ex.text(text) for text in self.printed]
        return engine.fill("data/category_code", text=printed(self.value), categories=texts)


@dataclass(frozen=True)
class Survey:
    data: Dataset
    usable: Usable
    target: Profile
    columns: tuple[Profile, ...]

    @property
    def engine(self) -> Engine:
        return self.data.engine

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return tuple(column.feature for column in self.columns)

    def place_of(self, name: str) -> int:
        """Where a user's name for a feature stands in `features`."""
        names, wanted = [feature.name for feature in self.features], self.data.source.find(name)
        if wanted not in names:
            raise SqlclassError(f"Column {wanted!r} is not among the features.")
        return names.index(wanted)

    def select(self, columns: Sequence[ex.Expr]) -> ex.Expr:
        """Expressions over the usable rows of the source."""
        return self.data.source.select(columns, self.usable.condition)

    @cached_property
    def rereading(self) -> Rereading:
        """The usable rows, for a query on each of many columns."""
        return Rereading(self.data.source, self.usable.condition)


def survey(data: Dataset, *, regression: bool = False, needs_features: bool = True) -> Survey:
    """Profile the target and features. A wholly missing feature is kept, with nothing in it."""
    source, roles = data.source, data.roles
    usable = usable_rows(source, roles)
    target = roles.required_target()
    if usable.rows_without_target:
        warn(f"{usable.rows_without_target:,} rows have no {target!r} and are left out.")
    if regression and not source.columns[target].is_number:
        raise SqlclassError(
            f"Regression needs a numeric target, but {target!r} is {source.columns[target].name}."
        )
    names = [name for name in roles.candidates(source) if _is_supported(data, name)]
    if len(names) > MOST_FEATURES:
        raise SqlclassError(
            f"The data has {len(names):,} features; the limit is {MOST_FEATURES:,}. "
            "Choose among them with features= or exclude=."
        )
    categories = [name for name in names if is_category(data, name)]
    ordered = [name for name in names if not is_category(data, name)]
    (ordered if regression else categories).append(target)
    profiles = _profile_categories(data, usable, categories) | _profile_ordered(
        data, usable, ordered
    )
    columns = tuple(profiles[name] for name in names if name in profiles)
    if needs_features and not columns:
        raise SqlclassError(
            f"There is no usable feature to predict {target!r} from. "
            "Check features= and exclude=, and any warning about columns that were left out."
        )
    return Survey(data, usable, profiles[target], columns)


def _is_supported(data: Dataset, name: str) -> bool:
    column_type = data.source.columns[name]
    if column_type.family is not Family.UNSUPPORTED:
        return True
    if name in (data.roles.features or ()):
        raise SqlclassError(
            f"The feature {name!r} is a {column_type.name}. Cast it to text or a number in a query."
        )
    warn(f"Column {name!r} is left out: its type, {column_type.name}, cannot be a feature.")
    return False


def is_category(data: Dataset, name: str) -> bool:
    roles = data.roles
    is_declared = name in roles.categorical or roles.ordinal.get(name) is not None
    return is_declared or not data.source.columns[name].is_ordered


def _profile_ordered(data: Dataset, usable: Usable, names: list[str]) -> dict[str, Profile]:
    """Ranges are nearly free to read, so only columns that prove to need it get a NaN test."""
    engine, types = data.engine, data.source.columns
    raw = {name: raw_value(engine, ex.column(name), types[name]) for name in names}
    profiles = _read_ranges(data, usable, raw)
    tested = {
        name: known_value(engine, ex.column(name), types[name])
        for name, profile in profiles.items()
        if not (types[name].holds(profile.low) and types[name].holds(profile.high))
    }
    return profiles | _read_ranges(data, usable, tested)


def _read_ranges(data: Dataset, usable: Usable, values: dict[str, ex.Expr]) -> dict[str, Profile]:
    if not values:
        return {}
    measures: list[ex.Expr] = [exp.Count(this=exp.Star())]
    for value in values.values():
        measures += [printed(exp.Min(this=value)), printed(exp.Max(this=value))]
        measures.append(exp.Count(this=value))
    ((rows, *found),) = data.engine.rows(data.source.select(measures, usable.condition))
    profiles = {}
    for index, (name, value) in enumerate(values.items()):
        column_type = data.source.columns[name]
        *ends, known = found[3 * index : 3 * index + 3]
        low, high = (column_type.parse_number(end or "0") for end in ends)
        profiles[name] = Profile(Feature(name, column_type), value, known < rows, low, high)
    return profiles


def _profile_categories(data: Dataset, usable: Usable, names: list[str]) -> dict[str, Profile]:
    if not names:
        return {}
    engine, types = data.engine, data.source.columns
    values = _category_values(data, usable, names)
    each = Rereading(data.source, usable.condition)
    frequency = ex.alias(usable.frequency, "frequency")
    tallies = [
        engine.fill(
            "data/category_counts",
            index=index,
            rows=each.select([ex.alias(value, "value"), frequency]),
        )
        for index, value in enumerate(values)
    ]
    texts: dict[int, list[str]] = defaultdict(list)
    with engine.workspace() as workspace:
        counts = workspace.materialize(each.in_turn(workspace, tallies))
        # Sizes come first, so that a column of identifiers is never fetched.
        sizes = {row[0]: row[1:] for row in engine.rows(engine.fill("data/sizes", counts=counts))}
        kept = [index for index, name in enumerate(names) if _is_kept(data, name, *sizes[index])]
        if kept:
            wanted = [ex.number(index) for index in kept]
            for index, text in engine.rows(engine.fill("data/values", counts=counts, kept=wanted)):
                texts[index].append(text)
    profiles = {}
    for index in kept:
        name = names[index]
        text_of = {types[name].parse(text): text for text in texts[index]}
        feature = _categorical_feature(data, name, text_of)
        in_order = tuple(text_of[value] for value in feature.values)
        has_missing = sizes[index][1] < usable.rows
        profiles[name] = Profile(feature, values[index], has_missing, printed=in_order)
    _refuse_fractional_classes(data, usable, profiles)
    return profiles


def _category_values(data: Dataset, usable: Usable, names: list[str]) -> list[ex.Expr]:
    source, types = data.source, data.source.columns
    values = {name: known_value(data.engine, ex.column(name), types[name]) for name in names}
    texts = [name for name in names if types[name].family is Family.TEXT]
    for name in compress(texts, are_collated(source, [values[name] for name in texts])):
        values[name] = in_one_spelling(source, values[name], usable.condition)
    return list(values.values())


def _is_kept(data: Dataset, name: str, different: int, known_rows: float) -> bool:
    roles, column_type = data.roles, data.source.columns[name]
    if name == roles.target:
        is_amount = column_type.is_number and name not in roles.categorical
        if is_amount and (different > MOST_CLASSES or 20 < different > known_rows / 2):
            raise _looks_continuous(name, different)
        if different > MOST_CLASSES:
            raise SqlclassError(
                f"The target {name!r} has {different:,} classes; the limit is {MOST_CLASSES:,}. "
                "Group the rare ones in a query, or check that it is the right column."
            )
        return True
    is_asked_for = name in (*(roles.features or ()), *roles.categorical, *roles.ordinal)
    is_identifier = (
        known_rows >= _FEWEST_ROWS_OF_AN_IDENTIFIER
        and different >= _DISTINCT_SHARE_OF_AN_IDENTIFIER * known_rows
    )
    if is_identifier and not is_asked_for:
        warn(
            f"Column {name!r} is left out: with {different:,} values in {known_rows:,.0f} rows "
            "it looks like an identifier. List it in features to use it."
        )
        return False
    if different > MOST_CATEGORIES:
        raise SqlclassError(
            f"Column {name!r} has {different:,} categories; the limit is {MOST_CATEGORIES:,}. "
            "Group its values, or exclude it."
        )
    return True


def _refuse_fractional_classes(data: Dataset, usable: Usable, found: dict[str, Profile]) -> None:
    name = data.roles.required_target()
    if name not in found or name in data.roles.categorical:
        return
    target = found[name].feature
    numbers = [value for value in target.values if not isinstance(value, str)]
    has_fractions = target.type.is_number and any(target.type.to_double(v) % 1 for v in numbers)
    if has_fractions and len(numbers) > max(2, min(10, usable.rows / 2)):
        raise _looks_continuous(name, len(numbers))


def _looks_continuous(name: str, different: int) -> SqlclassError:
    return SqlclassError(
        f"The target {name!r} looks continuous: it has {different:,} different numbers. Use "
        'task="regression" with CART, CHAID, ID3, KNN or Linear to predict a number. For classes, '
        "list it in categorical=, or divide it into ranges in a query."
    )


def _categorical_feature(data: Dataset, name: str, seen: dict[Plain, str]) -> Feature:
    column_type = data.source.columns[name]
    if name not in data.roles.ordinal or name == data.roles.target:
        return Feature(name, column_type, tuple(sorted(seen)))
    levels = data.roles.ordinal[name] or data.engine.enum_levels(data.source.relation, name)
    if not levels:
        return Feature(name, column_type, tuple(sorted(seen)), is_ordinal=True)
    unordered = Feature(name, column_type, tuple(sorted(seen)))
    places = [unordered.place_of(level) for level in levels]
    in_order = tuple(dict.fromkeys(unordered.values[at] for at in places if at is not None))
    if unlisted := sorted(set(seen) - set(in_order)):
        raise SqlclassError(
            f"The ordinal column {name!r} holds {listing(map(column_type.python, unlisted))}, "
            "which its levels do not list."
        )
    return Feature(name, column_type, in_order, is_ordinal=True)
