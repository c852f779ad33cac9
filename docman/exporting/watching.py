"""Add the files that arrive in some folders, and keep another folder sorted, round after round."""

import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from docman.errors import DocmanError, InputError
from docman.exporting import arranging
from docman.exporting.arranging import Settings
from docman.importing.from_files import Request, add_files
from docman.importing.walking import FoundFile, walk
from docman.store import revisions, steps
from docman.types.exports import Arranged
from docman.workspace import Workspace

_PAUSE_SECONDS = 1.0
_QUIET_SECONDS = 3.0  # for which a file must stay as it is before it counts as whole
_RETRY_SECONDS = 30.0
_DOWNLOADING = (".part", ".partial", ".crdownload", ".download", ".tmp")


def once(workspace: Workspace, target: Path, settings: Settings) -> Arranged:
    """Add what is new in the inboxes and is no longer being written, and arrange the folder."""
    return _round(workspace, target, settings, _Inboxes(settings.inboxes).settled())


def watch(workspace: Workspace, target: Path, settings: Settings) -> Iterator[Arranged | DocmanError]:
    """A round whenever a file has arrived or someone has labelled. The first one's failure is raised."""
    inboxes = _Inboxes(settings.inboxes)
    ready, position = inboxes.settled(), _position(workspace)
    yield _round(workspace, target, settings, ready)
    while True:
        time.sleep(_PAUSE_SECONDS)
        try:
            now = inboxes.ready(), _position(workspace)
            if now != (ready, position):
                arranged = _round(workspace, target, settings, now[0])
                ready, position = now
                if arranged.has_news:
                    yield arranged
        except DocmanError as failure:
            yield failure
            time.sleep(_RETRY_SECONDS)


def _round(workspace: Workspace, target: Path, settings: Settings, ready: set[FoundFile]) -> Arranged:
    imported = None
    if settings.inboxes:
        request = Request(is_ready=ready.__contains__)
        imported = add_files(workspace, settings.inboxes, request)
    return replace(arranging.arrange(workspace, target, settings), imported=imported)


def _position(workspace: Workspace) -> object:
    """Changes with the documents and with every step of the history."""
    with workspace.database.read() as db:
        return revisions.latest(db), steps.last_action(db)


class _Inboxes:
    """Tells whole files from those that are still being written."""

    def __init__(self, folders: Sequence[str]) -> None:
        self._roots = [Path(folder) for folder in folders]
        for root in self._roots:
            if not root.is_dir():
                raise InputError(f"There is no folder {root} to take new files from. Check the name.")
        self._first_seen: dict[FoundFile, float] = {}
        self._ready: set[FoundFile] = set()

    def settled(self) -> set[FoundFile]:
        """The files that are whole, after waiting once for those that have only just been written."""
        if self.ready() != self._first_seen.keys():
            time.sleep(_QUIET_SECONDS)
        return self.ready()

    def ready(self) -> set[FoundFile]:
        now = time.time()
        found = (one for one in walk(self._roots) if isinstance(one, FoundFile))
        self._first_seen = {
            file: self._first_seen.get(file) or min(now, _last_change(file))
            for file in found
            if not file.path.lower().endswith(_DOWNLOADING)
        }
        quiet = {file for file, seen in self._first_seen.items() if now - seen >= _QUIET_SECONDS}
        being_written = _open_for_writing() if quiet - self._ready else set()
        self._ready = {file for file in quiet if file in self._ready or file.path not in being_written}
        return self._ready


def _last_change(file: FoundFile) -> float:
    """A copy may be given its original's time of modification, but not its time of change."""
    _, modified_ns, changed_ns = map(int, file.stamp.split())
    return max(modified_ns, changed_ns) / 1e9


def _open_for_writing() -> set[str]:
    """The files that programs hold open to write, such as a scanner between two pages. Only Linux tells."""
    paths = set()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has ended, or is another user's
            for descriptor in (process / "fd").iterdir():
                with suppress(OSError):
                    if descriptor.lstat().st_mode & stat.S_IWUSR:
                        paths.add(str(descriptor.readlink()))
    return paths
