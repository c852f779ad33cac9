"""Giving results back, as a table or as folders."""

from os import PathLike
from pathlib import Path

from docman.collection.base import CollectionBase
from docman.types import Exported


class ExportMethods(CollectionBase):
    def export(
        self,
        path: str | PathLike[str],
        *,
        query: str | None = None,
        group: str | None = None,
        category: str | None = None,
        overwrite: bool = False,
    ) -> Exported:
        """Write all documents, or a query's, with category and status to a CSV, TSV, XLSX, JSONL or RIS file.

        With `category`, or if the group has only one, people's decisions on it are written as ASReview reads them.
        """
        from docman.exporting import export

        return export.to_file(self._workspace, Path(path), query, group, category, overwrite)

    def export_folders(
        self,
        path: str | PathLike[str],
        *,
        query: str | None = None,
        group: str | None = None,
        links: bool = False,
    ) -> Exported:
        """Fill a new folder with a folder for each category, of copies or of symbolic links."""
        from docman.exporting import export

        return export.to_folders(self._workspace, Path(path), query, group, links)
