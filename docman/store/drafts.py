"""Atomic writes: a file or folder is written as a hidden draft, and gets its name only once it is whole."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from docman.errors import StoreError

_PREFIX = ".docman-"
_SUFFIX = ".partial"


@contextmanager
def beside(path: Path) -> Iterator[Path]:
    """An unused name on the same drive as `path`, in a private folder that is deleted afterwards."""
    with tempfile.TemporaryDirectory(_SUFFIX, _PREFIX, path.parent) as folder:
        yield Path(folder, "draft")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A name to write a file or folder under. It becomes `path` unless the caller raises."""
    with beside(path) as draft:
        yield draft
        put_in_place(draft, path)


@contextmanager
def replacing_privately(path: Path) -> Iterator[Path]:
    """The same for a file that only its owner may read, such as a backup."""
    with explaining_failure(path), replacing(path) as draft:
        draft.touch(mode=0o600)
        yield draft


@contextmanager
def explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"Cannot write {path}: {error.strerror}. Check that its folder exists, is writable and has room."
        ) from error


def put_in_place(draft: Path, path: Path) -> None:
    """Rename a draft to `path`, so that a power cut leaves either the old content or the new."""
    if draft.is_file():
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
    elif path.is_dir():
        path.rmdir()  # Windows renames nothing onto a folder, even an empty one
    draft.replace(path)
    with suppress(OSError):  # Windows cannot sync a folder
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def discard_abandoned(folder: Path) -> None:
    """Delete the drafts that a killed process has left, since they hold documents' texts."""
    for abandoned in folder.glob(f"{_PREFIX}*{_SUFFIX}*"):
        if abandoned.is_dir():
            shutil.rmtree(abandoned, ignore_errors=True)
        else:
            abandoned.unlink(missing_ok=True)
