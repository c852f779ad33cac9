"""Removing documents: their text is erased everywhere, and their labels are kept."""

from collections.abc import Iterable

from docman.space import array_cache
from docman.store import backups, document_writes, documents, drafts, uploads
from docman.workspace import Workspace
from docman.workspace.arguments import id_list

# These caches are costly to rebuild, and erase only what they hold of the removed documents.
_SELF_CLEANING_CACHES = ("space", "search")


def remove(workspace: Workspace, ids: Iterable[str]) -> int:
    """Remove documents, and return how many of them were there."""
    with workspace.database.write() as db:
        keys = documents.keys_of(db, id_list(ids), removed_too=True)
        removed = document_writes.remove(db, keys)
        unneeded = uploads.without_documents(db, uploads.folder_of(workspace.folder), keys)
    for path in unneeded:
        path.unlink(missing_ok=True)
    erase_traces(workspace)
    return removed


def erase_traces(workspace: Workspace) -> None:
    """After a removal has been committed, clear what the cache and the database's log still hold of it."""
    workspace.spaces.forget_removed()
    with workspace.database.read() as db:
        workspace.indexes.forget_removed(db)
    folders = (path for path in workspace.cache.iterdir() if path.is_dir())
    array_cache.discard(folder for folder in folders if folder.name not in _SELF_CLEANING_CACHES)
    for folder in (workspace.folder, workspace.folder / backups.KEPT_FOLDER):
        drafts.discard_abandoned(folder)  # a killed restore or upgrade has left a whole copy
    workspace.database.flush_log()
