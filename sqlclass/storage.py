"""Model files: JSON with a format version. Reading one runs no code and no SQL from it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec

from sqlclass.errors import SqlclassError
from sqlclass.files import FilePath, as_path, replacing

FORMAT = "sqlclass-model"
VERSION = 1
MOST_BYTES = 1_000_000_000

Stored = TypeVar("Stored")


class UnknownKind(SqlclassError):
    """A later release may add kinds of model without changing the format's version."""


class Embedded(Generic[Stored]):
    """A field that holds another model, of any kind, and saves that kind with it."""

    def __init__(self, model: Stored) -> None:
        self.model = model

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Embedded) and bool(self.model == other.model)

    def __hash__(self) -> int:
        return hash(self.model)


@dataclass(frozen=True)
class _Inner:
    kind: str
    model: Any


@dataclass(frozen=True)
class _Header:
    format: str
    version: int


@dataclass(frozen=True)
class _Document(_Header):
    kind: str
    model: msgspec.Raw


def write_model(path: FilePath, kind: str, model: object) -> None:
    content = msgspec.json.encode(model, enc_hook=_flatten)
    document = msgspec.json.encode(_Document(FORMAT, VERSION, kind, msgspec.Raw(content))) + b"\n"
    _check_size(path, len(document), "Fit a smaller model.")
    with replacing(path) as draft:
        draft.write_bytes(document)


def _check_size(path: FilePath, size: int, advice: str) -> None:
    if size > MOST_BYTES:
        raise SqlclassError(
            f"{path}: {size:,} bytes are more than a model file's limit of {MOST_BYTES:,}. {advice}"
        )


def _flatten(value: Any) -> object:
    if isinstance(value, Embedded):
        return _Inner(value.model.kind, value.model)
    return value.item()  # a NumPy number


def read_model(path: FilePath, class_of_kind: Callable[[str], type[Stored]]) -> Stored:
    def embed(_: type, fields: object) -> Embedded[Stored]:
        inner = msgspec.convert(fields, _Inner)
        return Embedded(msgspec.convert(inner.model, class_of_kind(inner.kind), dec_hook=embed))

    try:
        file = as_path(path)
        _check_size(path, file.stat().st_size, "Check that it is the right file.")
        content = file.read_bytes()
    except OSError as error:
        raise SqlclassError(f"Cannot read the model file {path}: {error.strerror}.") from error
    try:
        header = msgspec.json.decode(content, type=_Header)
    except (ValueError, RecursionError) as error:
        raise SqlclassError(f"{path} is damaged or is not a sqlclass model: {error}.") from error
    if header.format != FORMAT:
        raise SqlclassError(f"{path} is not a sqlclass model.")
    if header.version < 1:
        raise SqlclassError(f"The model file {path} is damaged: no format has its version.")
    if header.version > VERSION:
        raise SqlclassError(
            f"{path} has format version {header.version}, and this sqlclass reads version "
            f"{VERSION}. Upgrade sqlclass to open a newer file."
        )
    try:
        document = msgspec.json.decode(content, type=_Document)
        return msgspec.json.decode(
            document.model, type=class_of_kind(document.kind), dec_hook=embed
        )
    except UnknownKind as error:
        raise SqlclassError(
            f"{path} is damaged, or needs a newer sqlclass than this one. {error}"
        ) from error
    except (ValueError, OverflowError, RecursionError, SqlclassError) as error:
        raise SqlclassError(f"The model file {path} is damaged: {error}") from error
