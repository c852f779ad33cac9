"""Finds the files under the paths that the user named."""

import errno
import os
import stat
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from docman.readers.formats import is_clutter
from docman.store.database import FILE_NAME
from docman.types.files import Cause, Skipped


@dataclass(frozen=True, slots=True)
class FoundFile:
    path: str
    # Size and times, which change whenever the content may have.
    stamp: str
    # The folders from the one that was named down to the file; none if the file itself was named.
    folders: tuple[str, ...]
    # The real path, if `path` goes through a link.
    target: bytes | None


def walk(roots: Iterable[Path]) -> Iterator[FoundFile | Skipped]:
    """Every file under the resolved `roots`, in a fixed order. Links are followed, but into no folder twice."""
    entered: set[tuple[int, int]] = set()
    listed: set[str] = set()
    # Links are visited last, so that a folder that is reached both ways is listed under its real name.
    waiting: deque[tuple[str, tuple[str, ...]]] = deque((str(root), (root.name,)) for root in roots)

    def visit(path: str, names: tuple[str, ...], linked: bool) -> Iterator[FoundFile | Skipped]:
        try:
            status = os.stat(path)  # noqa: PTH116 - Path objects would double the time of a walk.
            if stat.S_ISREG(status.st_mode):
                if path not in listed:
                    listed.add(path)
                    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
                    target = os.fsencode(os.path.realpath(path)) if linked else None
                    yield FoundFile(path, stamp, names[:-1], target)
            elif not stat.S_ISDIR(status.st_mode):
                yield Skipped(
                    path, "", None, Cause.UNSUPPORTED, "it is a pipe or a device; save it to a file"
                )
            elif (status.st_dev, status.st_ino) not in entered:
                entered.add((status.st_dev, status.st_ino))
                for entry in _entries(path):
                    if entry.is_symlink():
                        waiting.append((entry.path, (*names, entry.name)))
                    else:
                        yield from visit(entry.path, (*names, entry.name), linked)
        except OSError as error:
            if error.errno != errno.ELOOP:
                yield Skipped(path, "", None, Cause.UNREADABLE, error.strerror or str(error))

    while waiting:
        path, names = waiting.popleft()
        yield from visit(path, names, linked=len(names) > 1)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    if _is_maildir(folder):
        # A Maildir hides its subfolders behind a dot, and keeps drafts and indexes beside the messages.
        return [entry for entry in entries if entry.name in ("cur", "new") or _is_maildir(entry.path)]
    is_collection = any(entry.name == FILE_NAME for entry in entries)
    return [
        entry
        for entry in entries
        if not is_clutter(entry.name) and not (is_collection and _belongs_to_collection(entry.name))
    ]


def _is_maildir(folder: str) -> bool:
    return Path(folder, "cur").is_dir() and Path(folder, "new").is_dir()


def is_in_maildir(path: str) -> bool:
    folder = Path(path).parent
    return folder.name in ("cur", "new") and _is_maildir(str(folder.parent))


def _belongs_to_collection(name: str) -> bool:
    return name.startswith(FILE_NAME) or name in ("cache", "backups", "uploads", "config.toml")


def is_gone(path: str) -> bool:
    """Whether the file is known not to be there. One that cannot be looked at is not gone."""
    try:
        return not stat.S_ISREG(Path(path).stat().st_mode)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
