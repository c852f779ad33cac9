"""Finds the files under the paths that the user named."""

import errno
import os
import re
import stat
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from docman.readers.formats import is_clutter
from docman.store.database import FILE_NAME
from docman.types.files import Cause, Skipped

_MAIL_HEADER = re.compile(rb"From \S|[!-9;-~]+:.*\n[ \t!-9;-~]")
_MAIL_SERVER_FILE = re.compile(r"(dovecot|courier)[\w.-]*|maildirfolder|maildirsize|subscriptions")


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
    entered: set[object] = set()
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
            elif (folder := _folder_identity(path, status)) not in entered:
                entered.add(folder)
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


def _folder_identity(path: str, status: os.stat_result) -> object:
    """Some network and virtual drives give every folder the inode number 0."""
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    if any(entry.name == FILE_NAME for entry in entries):
        entries = [entry for entry in entries if not _belongs_to_collection(entry.name)]
    if _is_maildir(folder):
        return [entry for entry in entries if _is_wanted_in_maildir(entry)]
    return [entry for entry in entries if not is_clutter(entry.name)]


def _is_maildir(folder: str) -> bool:
    """An ordinary folder may have subfolders of these names too, but not with mail in them."""
    subfolders = Path(folder, "cur"), Path(folder, "new")
    return all(path.is_dir() for path in subfolders) and all(map(_holds_only_mail, subfolders))


def _holds_only_mail(folder: Path) -> bool:
    """Judged by its first file. An empty folder passes."""
    try:
        with os.scandir(folder) as listing:
            first = next((entry for entry in listing if not is_clutter(entry.name)), None)
        if first is None or not first.is_file():
            return first is None
        with Path(first).open("rb") as file:
            return bool(_MAIL_HEADER.match(file.read(2000)))
    except OSError:
        return False


def _is_wanted_in_maildir(entry: os.DirEntry[str]) -> bool:
    """A Maildir hides its subfolders behind a dot, and keeps indexes and half-delivered mail beside them."""
    if is_clutter(entry.name):
        return _is_maildir(entry.path)
    if entry.name == "tmp":
        return not _holds_only_mail(Path(entry))
    return not _MAIL_SERVER_FILE.fullmatch(entry.name)


def is_in_maildir(path: str) -> bool:
    folder = Path(path).parent
    return folder.name in ("cur", "new") and _is_maildir(str(folder.parent))


def _belongs_to_collection(name: str) -> bool:
    return name.startswith(FILE_NAME) or name in ("cache", "backups", "uploads", "config.toml")


def size_in(stamp: str | None) -> int | None:
    """The size that a file had when it was given this stamp."""
    return int(stamp.split()[0]) if stamp else None


def is_gone(path: str) -> bool:
    """Whether the file is known not to be there. One that cannot be looked at is not gone."""
    try:
        return not stat.S_ISREG(Path(path).stat().st_mode)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
