"""Which files a path, a folder or a glob stands for. Only local files are ever named to DuckDB."""

import glob
import os
from pathlib import Path
from urllib.parse import unquote

from sqlclass import expressions as ex
from sqlclass.errors import SqlclassError, listing
from sqlclass.files import FilePath, as_path

_ENDINGS = {
    "csv": (".csv", ".tsv", ".tab", ".psv", ".txt"),
    "parquet": (".parquet", ".pq"),
    "json": (".json", ".jsonl", ".ndjson"),
    "excel": (".xlsx", ".xlsm", ".xls", ".ods"),
}
_FORMATS = {ending: kind for kind, endings in _ENDINGS.items() for ending in endings}


def file_format(path: FilePath) -> str | None:
    """The format that a file's ending names, if it is one that we read."""
    return _FORMATS.get(Path(os.fspath(path).lower().removesuffix(".gz")).suffix)


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def names_files(given: FilePath) -> bool:
    """Whether a path is meant as data files rather than as a database."""
    path = as_path(given)
    is_glob = not path.exists() and glob.escape(str(path)) != str(path)
    return file_format(path) is not None or path.is_dir() or is_glob


def find_files(given: FilePath) -> tuple[str, list[Path]]:
    """The format, and the files in the order of their names."""
    shown, path = os.fspath(given), as_path(given).absolute()
    if "://" in shown:
        raise SqlclassError(f"Only local files are read. Download {shown} first.")
    found = [path] if path.exists() else map(Path, glob.glob(str(path), recursive=True))
    files = sorted({file for one in found for file in _files_at(one, is_named=one == path)})
    if not files:
        raise SqlclassError(
            f"The folder {shown} holds no data files."
            if path.is_dir()
            else f"There is no file {shown}."
        )
    kinds = {kind for file in files if (kind := file_format(file))}
    if not kinds:
        raise SqlclassError(
            f"Cannot tell the format of {path.name}. Its name must end in {', '.join(_FORMATS)}."
        )
    if len(kinds) > 1:
        raise SqlclassError(
            f"{shown} holds files of several formats: {listing(sorted(kinds))}. "
            "Choose some with a glob, such as '*.parquet'."
        )
    return kinds.pop(), [file for file in files if file_format(file)]


def _files_at(path: Path, *, is_named: bool) -> list[Path]:
    # Spark, Hive and Excel leave markers, drafts and locks beside the data.
    if not is_named and path.name.startswith((".", "_", "~$")) and "=" not in path.name:
        return []
    if path.is_dir():
        try:
            return [file for one in path.iterdir() for file in _files_at(one, is_named=False)]
        except OSError as error:
            raise SqlclassError(f"Cannot read {path}: {error.strerror}.") from error
    return [path] if path.is_file() else []


def partitions(files: list[Path]) -> list[dict[str, str]]:
    """What folders such as year=2024 say about each file, if they say it about all."""
    found = [
        {
            unquote(name): unquote(value).replace("__HIVE_DEFAULT_PARTITION__", "")
            for name, equals, value in (part.partition("=") for part in file.parent.parts)
            if name and equals
        }
        for file in files
    ]
    agree = all(one.keys() == found[0].keys() for one in found)
    return found if agree else [{} for _ in files]


def literal(path: Path) -> ex.Expr:
    """The path for DuckDB, which would take a `[` or `*` in it for a glob."""
    return ex.text(glob.escape(str(path)))
