"""Backups, dumps and checks."""

from os import PathLike
from pathlib import Path

from docman.collection.base import CollectionBase
from docman.types import Applied, Backup, Checked, Progress, Restored, is_dump


class BackupMethods(CollectionBase):
    def backup(self, path: str | PathLike[str], *, overwrite: bool = False) -> Backup:
        """Write a verified copy of the collection as it is now, while others go on using it.

        A name that ends in .jsonl or .jsonl.gz gets a dump instead: categories, labels and sessions, but no texts.
        """
        from docman.backup import dumping, full_copy

        write = dumping.dump if is_dump(path) else full_copy.back_up
        return write(self._workspace, Path(path).expanduser(), overwrite=overwrite)

    def apply_dump(self, path: str | PathLike[str], *, replace: bool = False) -> Applied:
        """Add a dump's categories, labels and sessions, as one action. Applying it again changes nothing.

        Where the collection has decided otherwise, its decision stays unless `replace`.
        """
        from docman.backup import dumping

        return dumping.apply(self._workspace, Path(path).expanduser(), replace=replace)

    def check(self) -> Checked:
        """Verify the database and the cache. A damaged cache is discarded; the database is never changed."""
        from docman.backup import checking

        return checking.check(self._workspace)


def restore(
    path: str | PathLike[str],
    folder: str | PathLike[str],
    *,
    replace: bool = False,
    progress: Progress | None = None,
) -> Restored:
    """Make a folder the collection that a backup holds. One that is there needs `replace`, and a copy is kept."""
    from docman.backup import full_copy

    return full_copy.restore(
        Path(path).expanduser(),
        Path(folder).expanduser().absolute(),
        replace=replace,
        progress=progress or (lambda task, done, total: None),
    )
