"""Recognise what docman itself has exported, so that its guesses never come back as people's labels.

Taken for labels, they would pass as proof that the model is right. In a table, a column is marked by a status
column beside it or by its name. In a tree of folders, guesses lie in a folder of their own. In one that is kept
sorted, filed documents lie among the labelled, so each folder has a hidden manifest, which travels with any copy of it.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Self

from docman.importing.walking import FoundFile
from docman.readers.source import Record
from docman.readers.tables import label_fields
from docman.store import Connection, drafts, revisions
from docman.types.files import Skipped
from docman.types.review import STATUSES

STATUS_SUFFIX = "_status"
GUESSED_PREFIX = "guessed_"
GUESS_FOLDER = "guessed by docman"
NO_CATEGORY = "no category"
MANIFEST = ".docman-folder.json"

_EVERYDAY_STATUSES = ("accepted", "filed")  # which any office's own table may have


class GuessedCells:
    """Finds the guesses in a column of labels. Only a whole file shows whether it is one of docman's exports."""

    def __init__(self) -> None:
        self._exports: set[str] = set()
        self._suspects: defaultdict[str, set[int]] = defaultdict(set)

    def read(self, key: int, record: Record, column: str) -> None:
        fields = record.metadata
        status = next(
            (str(value).lower() for name, value in fields.items() if _is_status_of(column, name)), ""
        )
        is_guess_column = column.removeprefix("original_").startswith(GUESSED_PREFIX)
        has_decider = any(name.endswith("decided_by") for name in fields)
        if has_decider or (status in STATUSES and status not in _EVERYDAY_STATUSES):
            self._exports.add(record.file)
        # The first release wrote given and filed tags into one column, without a status.
        is_unmarked = column == "tags" and not status
        if is_guess_column or is_unmarked or (status in STATUSES and status != "labeled"):
            self._suspects[record.file].add(key)

    def keys(self) -> set[int]:
        return {key for file in self._exports for key in self._suspects[file]}


@cache
def _is_status_of(column: str, name: str) -> bool:
    if name.endswith(STATUS_SUFFIX) and column in label_fields(name.removesuffix(STATUS_SUFFIX)):
        return True  # a reader may have given the column its standard name, as `from` for `sender`
    # The column is `original_category` in an export of a collection that was made from an export.
    return column.endswith("category") and name == column.removesuffix("category") + "status"


@dataclass(frozen=True)
class Placed:
    """A file that docman has put in a folder."""

    key: int  # of its document
    id: str  # the same; a restored backup may give the key to another
    is_label: bool  # people's labels alone have put it in this folder
    content_hash: str
    made_from: str  # the state of the original that it copies or links to; empty for a text file
    digest: str  # of the file as it was put there, which shows whether someone has edited it
    stamp: str  # its size and time then, which spare computing that again


@dataclass
class Manifest:
    """What docman has put in one folder."""

    collection: str  # see `collection_mark`
    folder: str  # where that folder was below the sorted folder's root, with slashes
    files: dict[str, Placed] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None if the folder has none. One that is spoilt raises ValueError."""
        try:
            fields = json.loads((folder / MANIFEST).read_bytes())
            return cls(**fields | {"files": {name: Placed(**one) for name, one in fields["files"].items()}})
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, TypeError, KeyError, AttributeError) as error:
            raise ValueError(str(error)) from error

    def write(self, folder: Path) -> None:
        with drafts.replacing(folder / MANIFEST) as draft:
            draft.write_text(json.dumps(asdict(self)), encoding="utf-8")


def collection_mark(db: Connection) -> str:
    """Tells a collection from others, and stays through a move, a backup and a restore."""
    return revisions.stamps(db, [1]).get(1, "")


class PlacedFiles:
    """Looks up the manifests of the files that an import has found."""

    def __init__(self, db: Connection) -> None:
        self._collection = collection_mark(db)
        self._manifest = cache(self._read)
        self._spoilt: set[str] = set()

    def without_copies(self, listing: Iterable[FoundFile | Skipped]) -> Iterator[FoundFile | Skipped]:
        """Leave out this collection's sorted folders, and any other that lies within the folder being added."""
        for found in listing:
            if isinstance(found, FoundFile) and (placed := self._look_up(found.path)):
                manifest, _ = placed
                is_within = len(found.folders) > len(manifest.folder.split("/")) + 1
                if manifest.collection == self._collection or is_within:
                    continue
            yield found

    def guesses(self, found: Iterable[str]) -> set[str]:
        """Those of these paths whose folders are no person's labels."""
        folders = {path: Path(path).parts[:-1] for path in found}
        guessed = {path for path, names in folders.items() if GUESS_FOLDER in names or NO_CATEGORY in names}
        for path in folders:
            placed = self._look_up(path)
            if (placed and not placed[1].is_label) or path.rpartition(os.sep)[0] in self._spoilt:
                guessed.add(path)
        # The first release marked nothing. Its exports are known only by their folder for no category.
        roots = {names[:-1] for names in folders.values() if names[-1] == NO_CATEGORY}
        has_marks = any(GUESS_FOLDER in names or self._look_up(path) for path, names in folders.items())
        unmarked = set() if has_marks else {root for root in roots if not Path(*root, MANIFEST).exists()}
        return guessed | {path for path, names in folders.items() if names[:-1] in unmarked}

    def _look_up(self, path: str) -> tuple[Manifest, Placed] | None:
        folder, _, name = path.rpartition(os.sep)
        manifest = self._manifest(folder)
        return (manifest, manifest.files[name]) if manifest and name in manifest.files else None

    def _read(self, folder: str) -> Manifest | None:
        try:
            return Manifest.read(Path(folder))
        except ValueError:
            self._spoilt.add(folder)
            return None
