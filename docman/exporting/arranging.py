"""Keep a folder sorted: bring the files that docman has put there in line with the documents' places."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from docman.errors import InputError
from docman.exporting import contents, layout, rows
from docman.exporting.layout import Layout, Place
from docman.exporting.manifests import OwnFile, Tree
from docman.exporting.names import safe_folders
from docman.importing.exported import GUESS_FOLDER, Placed, collection_mark
from docman.store import documents, drafts, sources
from docman.store.database import FILE_NAME
from docman.types.exports import Arranged
from docman.workspace import Workspace

_SETTINGS_FILE = ".docman-sorted.json"
_LOCK_FILE = ".docman-sorted.lock"


@dataclass(frozen=True)
class Settings:
    """How a folder is kept. It remembers them, so that they need be given only once."""

    collection: str
    layout: str = layout.DEFAULT
    query: str = ""
    links: bool = False
    inboxes: list[str] = field(default_factory=list)


def checked_target(workspace: Workspace, path: Path) -> Path:
    path = path.expanduser().resolve()
    own_folders = (workspace.cache.resolve(), workspace.folder.resolve() / "uploads")
    if any(map(path.is_relative_to, own_folders)) or path.name.startswith(FILE_NAME):
        raise InputError(f"{path} belongs to a collection's own files. Choose another place.")
    return path


def settings_of(workspace: Workspace, target: Path, given: Mapping[str, Any]) -> Settings:
    """The folder's remembered settings, changed by those that are given and not None."""
    with workspace.database.read() as db:
        mark = collection_mark(db)
    try:
        settings = Settings(**json.loads((target / _SETTINGS_FILE).read_bytes()))
    except FileNotFoundError:
        settings = Settings(mark)
    except (OSError, ValueError, TypeError):
        raise InputError(
            f"{target / _SETTINGS_FILE} cannot be read. Delete it, and give the layout again."
        ) from None
    if settings.collection not in (mark, ""):  # an empty collection has no mark yet
        raise InputError(f"Another collection keeps {target} sorted. Use that one, or choose another folder.")
    changes = {name: value for name, value in given.items() if value is not None}
    return replace(settings, collection=mark, **changes)


def arrange(workspace: Workspace, target: Path, settings: Settings) -> Arranged:
    with _writing_to(workspace, target):
        places = Layout(workspace, settings.layout).places(
            rows.chosen_keys(workspace, settings.query or None)
        )
        arranged = fill(workspace, target, places, links=settings.links, is_kept_sorted=True)
        with workspace.database.read() as db:
            remembered = replace(settings, collection=collection_mark(db))
        with drafts.replacing(target / _SETTINGS_FILE) as draft:
            draft.write_text(json.dumps(asdict(remembered)), encoding="utf-8")
    return arranged


@contextmanager
def _writing_to(workspace: Workspace, target: Path) -> Iterator[None]:
    try:
        target.mkdir(parents=True, exist_ok=True)
        with FileLock(target / _LOCK_FILE, timeout=workspace.config.store.wait_seconds):
            drafts.discard_abandoned(target)
            yield
    except Timeout:
        raise InputError(f"Another program is arranging {target}. Try again after it.") from None
    except OSError as error:
        raise InputError(
            f"Cannot write {error.filename or target}: {error.strerror}. Mend that, and run it again."
        ) from None


def fill(
    workspace: Workspace, root: Path, places: Sequence[Place], *, links: bool, is_kept_sorted: bool
) -> Arranged:
    """Put each document in its places, and take away what docman put there before and is no longer wanted."""
    safe = safe_folders(place.folders for place in places)
    places = [place._replace(folders=safe[place.folders]) for place in places]
    with workspace.database.read() as db:
        tree = Tree(root, collection_mark(db), safe.values(), is_kept_sorted=is_kept_sorted)
    work = _Work(workspace, tree, places, links)
    with drafts.beside(root / "files") as staging:
        staging.mkdir()
        work.carry_out(staging)
    guessed = {place.key for place in places if GUESS_FOLDER in place.folders}
    return Arranged(
        path=str(root),
        documents=len({place.key for place in places}),
        guessed=len(guessed),
        placed=work.placed,
        moved=len(work.moves),
        removed=work.removed,
        left=tuple(str(tree.path(file.folder, file.name)) for file in work.left),
        as_text=tuple(work.as_text),
    )


class _Work:
    """Compares the files that are there with the places that are wanted."""

    def __init__(self, workspace: Workspace, tree: Tree, places: Sequence[Place], links: bool) -> None:
        self._workspace, self._tree, self._links = workspace, tree, links
        self.moves: list[tuple[OwnFile, Place]] = []
        self.left: list[OwnFile] = []
        self.as_text: list[str] = []
        self.placed = self.removed = 0
        self._unwanted: list[OwnFile] = []
        self._missing: defaultdict[int, list[Place]] = defaultdict(list)

        wanted: defaultdict[int, list[Place]] = defaultdict(list)
        for place in places:
            wanted[place.key].append(place)
        files: defaultdict[tuple[int, str], list[OwnFile]] = defaultdict(list)
        for file in tree.files():
            files[file.placed.key, file.placed.id].append(file)
        with workspace.database.read() as db:
            self._stored = documents.by_keys(db, {*wanted, *(key for key, _ in files)})
            self._origins = sources.origins(db, self._stored)
        self._states = {
            key: contents.original_state(self._origins.get(key), links=links) for key in self._stored
        }
        for key, document in self._stored.items():
            self._compare(document, files.pop((key, document.id), []), wanted[key])
        # An older backup has been restored, which never knew these documents.
        self.left += [file for unknown in files.values() for file in unknown]

    def _compare(self, document: documents.Stored, files: list[OwnFile], places: list[Place]) -> None:
        state = self._states[document.key]

        def is_current(file: OwnFile) -> bool:
            # Once the original is gone, the copy made from it is better than any that could be made now.
            return file.placed.content_hash == document.content_hash and state in ("", file.placed.made_from)

        unfilled = {place.folders: place for place in places}
        spare = []
        for file in files:
            if file.folder in unfilled and is_current(file):
                self._tree.update(file, replace(file.placed, is_label=unfilled.pop(file.folder).is_label))
            else:
                spare.append(file)
        for file in spare:
            is_last_copy = file.placed.made_from and not state and not places and not document.removed
            if is_last_copy or self._tree.is_edited(file):
                self.left.append(file)
                self._tree.update(file, replace(file.placed, is_label=False))
            elif unfilled and is_current(file):
                self.moves.append((file, unfilled.popitem()[1]))
            else:
                self._unwanted.append(file)
        if unfilled:
            self._missing[document.key] += unfilled.values()

    def carry_out(self, staging: Path) -> None:
        """New files are made first, so that a full disk leaves the folder as it was."""
        made = list(
            contents.make(
                self._workspace, list(self._missing), self._origins, self._states, staging, links=self._links
            )
        )
        for file in self._unwanted:
            self._tree.delete(file)
        self.removed = sum(file.placed.key not in self._missing for file in self._unwanted)
        for file, place in self.moves:
            path = self._tree.path(file.folder, file.name)
            self._tree.add(
                path, place.folders, path.stem, path.suffix, replace(file.placed, is_label=place.is_label)
            )
        for one in made:
            self._add(one)
        self._tree.commit()

    def _add(self, made: contents.Made) -> None:
        document, digest = self._stored[made.key], contents.digest(made.path)
        if not made.made_from and made.key in self._origins:
            self.as_text.append(document.id)
        for number, place in enumerate(self._missing[made.key]):
            path = made.path.with_suffix(f".{number}") if number else made.path
            if number:
                shutil.copy2(made.path, path, follow_symlinks=False)
            placed = Placed(
                document.key,
                document.id,
                place.is_label,
                document.content_hash,
                made.made_from,
                digest,
                contents.stamp(path),
            )
            self._tree.add(path, place.folders, made.stem, made.suffix, placed)
            self.placed += 1
