"""Paths that users give, and writing a file so that a failure leaves the earlier one whole."""

import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlclass.errors import SqlclassError

FilePath = str | os.PathLike[str]


def as_path(path: FilePath) -> Path:
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or not text or "\0" in text:
        raise SqlclassError(f"Expected the path of a file, as text or a Path, not {path!r}.")
    return Path(text).expanduser()


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Yield a draft path beside `path`, and move the draft over it if the block succeeds."""
    target = check_writable(path)
    # The name's end gives the format; all of a long name would leave no room for the prefix.
    draft = target.with_name(f".{uuid.uuid4().hex[:8]}.{target.name[-50:]}")
    try:
        # A folder that cannot be written shows now, and a private file's draft is private too.
        draft.touch(target.stat().st_mode | stat.S_IWUSR if target.exists() else 0o666)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise SqlclassError(f"Cannot write {path}: {error.strerror}.") from error
    except SqlclassError as error:
        error.args = (str(error).replace(str(draft), str(path)),)
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def check_writable(path: FilePath) -> Path:
    target = as_path(path).resolve()
    if not target.parent.is_dir():
        raise SqlclassError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    if target.exists() and not target.is_file():
        raise SqlclassError(f"Cannot write {path}: it is not a regular file.")
    return target


def refuse_existing(path: FilePath, replace: bool) -> None:
    if not replace and as_path(path).exists():
        raise SqlclassError(f"{path} already exists. Pass replace=True to overwrite it.")
