"""Giving results back: as a table, as mail, or as folders."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from docman.collection.base import CollectionBase
from docman.errors import DocmanError
from docman.types import Arranged, Exported

if TYPE_CHECKING:
    from docman.exporting.arranging import Settings

AnyPath = str | PathLike[str]


class ExportMethods(CollectionBase):
    def export(
        self,
        path: AnyPath,
        *,
        query: str | None = None,
        group: str | None = None,
        category: str | None = None,
        overwrite: bool = False,
    ) -> Exported:
        """Write all documents, or a query's, with their categories to a CSV, TSV, XLSX, JSONL or RIS file.

        With `category`, or if the group has only one, people's decisions on it are written as ASReview reads them.
        A name that ends in .mbox or .eml gets the messages themselves, whole.
        """
        from docman.exporting import export

        return export.to_file(self._workspace, Path(path), query, group, category, overwrite)

    def export_eml(self, path: AnyPath, *, query: str | None = None) -> Exported:
        """Fill a new folder with an .eml file for each message, with its attachments."""
        from docman.exporting import export

        return export.to_eml_files(self._workspace, Path(path), query)

    def export_folders(
        self, path: AnyPath, *, query: str | None = None, group: str | None = None, links: bool = False
    ) -> Exported:
        """Fill a new folder with a folder for each category, of copies or of symbolic links."""
        from docman.exporting import export

        return export.to_folders(self._workspace, Path(path), query, group, links)

    def arrange(
        self,
        path: AnyPath,
        layout: str | None = None,
        *,
        query: str | None = None,
        links: bool | None = None,
        inboxes: Iterable[AnyPath] | AnyPath | None = None,
    ) -> Arranged:
        """Lay a folder out like "{category}/{sender}/{year}", or bring it up to date. Originals are never changed.

        New files in the `inboxes` are added first. Whatever is left as None stays as it was last time.
        """
        from docman.exporting import watching

        return watching.once(self._workspace, *self._arrangement(path, layout, query, links, inboxes))

    def keep_arranged(
        self,
        path: AnyPath,
        layout: str | None = None,
        *,
        query: str | None = None,
        links: bool | None = None,
        inboxes: Iterable[AnyPath] | AnyPath | None = None,
    ) -> Iterator[Arranged | DocmanError]:
        """`arrange`, and again whenever a file arrives or a label changes. A later round's failure is yielded."""
        from docman.exporting import watching

        return watching.watch(self._workspace, *self._arrangement(path, layout, query, links, inboxes))

    def _arrangement(
        self,
        path: AnyPath,
        layout: str | None,
        query: str | None,
        links: bool | None,
        inboxes: Iterable[AnyPath] | AnyPath | None,
    ) -> tuple[Path, "Settings"]:
        from docman.exporting import arranging

        target = arranging.checked_target(self._workspace, Path(path))
        given: dict[str, object] = {"layout": layout, "query": query, "links": links}
        if inboxes is not None:
            folders = [inboxes] if isinstance(inboxes, str | PathLike) else inboxes
            given["inboxes"] = [str(Path(folder).expanduser().resolve()) for folder in folders]
        return target, arranging.settings_of(self._workspace, target, given)
