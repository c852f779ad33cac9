"""Make the file that stands for a document in a folder: a copy or a link, a whole message, or its text."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from docman.exporting import mail, rows
from docman.store.sources import Origin
from docman.types.documents import Document
from docman.wording import CONTROLS
from docman.workspace import Workspace

_PART_OF_A_FILE = "part"


class Made(NamedTuple):
    """A file under a temporary name, and the name that it should get."""

    key: int
    path: Path
    stem: str
    suffix: str
    made_from: str


def original_state(origin: Origin | None, *, links: bool) -> str:
    """What a file would be made from now. It is empty if the original is gone, or has changed since it was read."""
    if origin is None:
        return ""
    if not origin.is_whole_file:
        return _PART_OF_A_FILE if origin.file() else ""
    if not origin.is_unchanged():
        return ""
    return (
        f"link to {origin.path}" if links else f"{Path(origin.path).name} {origin.size} {origin.modified_ns}"
    )


def make(
    workspace: Workspace,
    keys: list[int],
    origins: Mapping[int, Origin],
    states: Mapping[int, str],
    folder: Path,
    *,
    links: bool,
) -> Iterator[Made]:
    """One file in `folder` for each document. `states` holds each one's `original_state`."""
    remaining = set(keys)
    whole_files = [key for key in keys if states[key] and origins[key].is_whole_file]
    for done, key in enumerate(whole_files):
        workspace.progress(rows.TASK, done, len(keys))
        original, path = Path(origins[key].path), folder / str(key)
        if links:
            path.symlink_to(original)
        else:
            shutil.copy2(original, path)
        remaining.remove(key)
        yield Made(key, path, original.stem, original.suffix, states[key])

    for key, document, data in mail.messages(workspace, [key for key in remaining if states[key]]):
        (folder / str(key)).write_bytes(data)
        remaining.remove(key)
        yield Made(key, folder / str(key), mail.file_stem(document), ".eml", states[key])

    with workspace.database.read() as db:
        for key, document in rows.read(workspace, db, sorted(remaining)):
            (folder / str(key)).write_text(_as_text(document), encoding="utf-8")
            yield Made(key, folder / str(key), f"{document.id} {document.title}", ".txt", states[key])


def _as_text(document: Document) -> str:
    text = (
        document.text if document.text.startswith(document.title) else f"{document.title}\n\n{document.text}"
    )
    return CONTROLS.sub(" ", text) + "\n"


def stamp(path: Path) -> str:
    status = path.lstat()
    return f"{status.st_size} {status.st_mtime_ns}"


def digest(path: Path) -> str:
    if path.is_symlink():
        return hashlib.sha256(os.fsencode(path.readlink())).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
