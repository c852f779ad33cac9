"""Adding files, and finding them again."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from docman.collection.base import CollectionBase
from docman.store import documents, sources, uploads
from docman.types import Columns, Imported, Skipped


class FileMethods(CollectionBase):
    def add_files(
        self,
        paths: Iterable[str | PathLike[str]] | str | PathLike[str],
        *,
        columns: Columns | None = None,
        labels: str | None = None,
        labels_from_folders: bool = False,
        category: str | None = None,
        group: str | None = None,
        remove_gone: bool = False,
        reread: bool = False,
        scheduler: str | None = None,
    ) -> Imported:
        """Add files and folders, reading only what has changed unless `reread`. A bad file stops nothing.

        `labels` names a column of labels, or is "asreview". If it holds yes and no, they are about `category`.
        Documents that their files no longer have are reported, and removed only with `remove_gone`.
        `scheduler` is the address of a Dask cluster to read on.
        """
        from docman.importing.from_files import Request, add_files

        request = Request(
            columns, labels, labels_from_folders, category, group, remove_gone, reread, scheduler
        )
        return add_files(self._workspace, [paths] if isinstance(paths, str | PathLike) else paths, request)

    def upload(self, files: Iterable[tuple[str, BinaryIO]]) -> Imported:
        """Keep files in the folder `uploads`, and add them. Each is a name, which may include folders, and its content.

        Backups include them, and each is deleted when the last of its documents is removed.
        """
        from docman.importing.uploads import keep

        return self.add_files(keep(self._workspace, files))

    @property
    def uploads(self) -> Path:
        """The folder that `upload` keeps files in."""
        return uploads.folder_of(self._workspace.folder)

    def skipped(self) -> list[Skipped]:
        """What gave no text when each file was last read."""
        with self._workspace.database.read() as db:
            return [one for some in sources.skipped(db).values() for one in some]

    def original(self, id: str) -> Path | None:
        """The file that a document was read from, if it is still there. It may hold other documents too."""
        with self._workspace.database.read() as db:
            found = sources.origins(db, documents.keys_of(db, [str(id)]))
        return next((origin.file() for origin in found.values()), None)

    def pictured(self, ids: Iterable[str]) -> set[str]:
        """Those of the documents that have page pictures: each is a PDF or image file that is still there."""
        from docman.pictures import pages

        return pages.pictured(self._workspace, ids)

    def page_count(self, id: str) -> int:
        """How many page pictures a document has."""
        from docman.pictures import pages

        return pages.count(self._workspace, str(id))

    def page_picture(self, id: str, number: int = 1, *, width: int = 1000) -> bytes:
        """A JPEG of one page, counted from 1, that is at most `width` pixels wide."""
        from docman.pictures import pages

        return pages.picture(self._workspace, str(id), number, width)
