"""The files that docman has put in a tree of folders, as the folders' manifests list them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from docman.errors import InputError
from docman.exporting import contents
from docman.exporting.names import Names
from docman.importing.exported import MANIFEST, Manifest, Placed

Folder = tuple[str, ...]  # below the root


class OwnFile(NamedTuple):
    folder: Folder
    name: str
    placed: Placed


class Tree:
    """A file is listed before it is put in place, and unlisted after it has gone, so a kill strands none."""

    def __init__(
        self, root: Path, collection: str, wanted: Iterable[Folder], *, is_kept_sorted: bool
    ) -> None:
        self._root, self._collection, self._is_kept_sorted = root, collection, is_kept_sorted
        self._manifests: dict[Folder, Manifest] = {}
        self._changed: set[Folder] = set()
        self._names: dict[Folder, Names] = {}
        self._arriving: list[tuple[Path, Path]] = []
        wanted = set(wanted)
        walked = (
            Path(folder).relative_to(root).parts for folder, _, names in os.walk(root) if MANIFEST in names
        )
        for folder in wanted.union(walked):
            manifest = self._read(folder)
            # A folder that someone has renamed or copied is theirs, unless it has just the name that is needed.
            if (
                manifest
                and manifest.collection == collection
                and (manifest.folder == "/".join(folder) or folder in wanted)
            ):
                self._manifests[folder] = manifest
                if manifest.folder != "/".join(folder):
                    manifest.folder = "/".join(folder)
                    self._changed.add(folder)
            elif manifest and folder in wanted:
                raise InputError(
                    f"Another collection has put files in {self.path(folder)}. Choose another folder."
                )

    def path(self, folder: Folder, name: str = "") -> Path:
        return self._root.joinpath(*folder, name)

    def files(self) -> Iterator[OwnFile]:
        """The listed files that are still there."""
        for folder, manifest in sorted(self._manifests.items()):
            present = set(os.listdir(self.path(folder)))  # noqa: PTH208 - only the names are needed
            for name, placed in list(manifest.files.items()):
                if name in present:
                    yield OwnFile(folder, name, placed)
                else:
                    self._unlist(folder, name)

    def is_edited(self, file: OwnFile) -> bool:
        path = self.path(file.folder, file.name)
        if contents.stamp(path) == file.placed.stamp:
            return False
        return not (path.is_file() or path.is_symlink()) or contents.digest(path) != file.placed.digest

    def update(self, file: OwnFile, placed: Placed) -> None:
        if placed != file.placed:
            self._manifests[file.folder].files[file.name] = placed
            self._changed.add(file.folder)

    def delete(self, file: OwnFile) -> None:
        self.path(file.folder, file.name).unlink()
        self._unlist(file.folder, file.name)

    def add(self, source: Path, folder: Folder, stem: str, suffix: str, placed: Placed) -> None:
        """Plan to move a file into a folder, under a name that is free. Delete first, so that names are."""
        if folder not in self._names:
            self.path(folder).mkdir(parents=True, exist_ok=True)
            self._names[folder] = Names(path.name for path in self.path(folder).iterdir())
        name = self._names[folder].take(stem, suffix)
        new = Manifest(self._collection, "/".join(folder))
        self._manifests.setdefault(folder, new).files[name] = placed
        self._changed.add(folder)
        self._arriving.append((source, self.path(folder, name)))

    def commit(self) -> None:
        if not self._is_kept_sorted:  # an export is never visited again, and needs only to be known as one
            for source, target in self._arriving:
                source.rename(target)
            Manifest(self._collection, "").write(self._root)
            return
        self._write_manifests()
        for source, target in self._arriving:
            source.rename(target)
        for _ in self.files():  # which unlists those that have moved away
            pass
        self._write_manifests()

    def _read(self, folder: Folder) -> Manifest | None:
        try:
            return Manifest.read(self.path(folder))
        except ValueError:
            raise InputError(
                f"{self.path(folder, MANIFEST)} cannot be read, so it is unclear which files there are docman's. "
                "Move that folder away, and it is filled anew."
            ) from None

    def _unlist(self, folder: Folder, name: str) -> None:
        del self._manifests[folder].files[name]
        self._changed.add(folder)

    def _write_manifests(self) -> None:
        for folder in sorted(self._changed, reverse=True):
            if self._manifests[folder].files:
                self._manifests[folder].write(self.path(folder))
            else:
                del self._manifests[folder]
                self.path(folder, MANIFEST).unlink(missing_ok=True)
                self._remove_if_empty(folder)
        self._changed.clear()

    def _remove_if_empty(self, folder: Folder) -> None:
        awaited = {target.parent for _, target in self._arriving}
        with suppress(OSError):  # it holds something else
            while folder and self.path(folder) not in awaited:
                self.path(folder).rmdir()
                folder = folder[:-1]
