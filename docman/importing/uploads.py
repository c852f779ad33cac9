"""Keep files that were sent to docman in the collection's own folder, from which they are then added."""

import filecmp
import re
import shutil
import unicodedata
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

from docman.readers.formats import is_clutter
from docman.store import drafts, uploads
from docman.workspace import Workspace

_LONGEST_NAME = 200  # bytes; file systems allow 255, and a number may be added
_LONGEST_SUFFIX = 12
_DEEPEST = 12  # folders
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]')


def keep(workspace: Workspace, files: Iterable[tuple[str, BinaryIO]]) -> list[Path]:
    """Store each file under its name, and return the paths. No file that is there is ever replaced."""
    folder, kept = uploads.folder_of(workspace.folder), []
    with drafts.explaining_failure(folder):
        uploads.make_folder(folder)
        with FileLock(folder / ".lock"):  # or two files of one name could both find it free
            drafts.discard_abandoned(folder)
            for name, content in files:
                parts = _safe_parts(name)
                if not any(map(is_clutter, parts)):
                    kept.append(_store(folder, parts, content))
    return kept


def _safe_parts(name: str) -> list[str]:
    """The folders and the file name of a path that the sender chose. They cannot lead out of a folder."""
    cleaned = _UNSAFE.sub("_", unicodedata.normalize("NFC", name))
    parts = [part.strip().rstrip(". ") for part in re.split(r"[/\\]", cleaned)]
    return [_shortened(part) for part in parts if part][-_DEEPEST:] or ["unnamed"]


def _shortened(name: str) -> str:
    suffix = Path(name).suffix if len(Path(name).suffix) <= _LONGEST_SUFFIX else ""
    stem = name.removesuffix(suffix).encode()[: _LONGEST_NAME - len(suffix.encode())]
    return stem.decode(errors="ignore") + suffix


def _store(folder: Path, parts: list[str], content: BinaryIO) -> Path:
    """The same content under the same name is stored once. Other content gets a number, as in "scan (2).pdf"."""
    parent = folder
    for part in parts[:-1]:
        parent = next(path for path in _numbered(parent / part) if path.is_dir() or not path.exists())
        parent.mkdir(exist_ok=True)
    with drafts.beside(folder / "upload") as draft:
        with draft.open("wb") as file:
            shutil.copyfileobj(content, file)
        for path in _numbered(parent / parts[-1]):
            if not path.exists():
                drafts.put_in_place(draft, path)
                break
            if filecmp.cmp(draft, path, shallow=False):
                break
    return path


def _numbered(path: Path) -> Iterable[Path]:
    yield path
    for number in count(2):
        yield path.with_stem(f"{path.stem} ({number})")
