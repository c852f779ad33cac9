"""Removing documents: their text is erased everywhere, and their labels are kept.

What a person removes is *excluded*: it stays out of later imports. What is only gone from its file comes
back with the file.
"""

from collections.abc import Iterable, Sequence

from docman.importing.identity import edits
from docman.space import array_cache
from docman.store import (
    Connection,
    backups,
    document_writes,
    documents,
    drafts,
    exclusions,
    identity_questions,
    joins,
    sources,
    uploads,
)
from docman.types.identity import DocumentSource
from docman.workspace import Workspace
from docman.workspace.arguments import id_list

# These caches are costly to rebuild, and erase only what they hold of the removed documents.
_SELF_CLEANING_CACHES = ("space", "search")
_TEXTS_AT_ONCE = 1000


def remove(workspace: Workspace, ids: Iterable[str], *, keep_out: bool = False) -> int:
    """Remove documents, and return how many of them were there. With `keep_out`, imports leave them out."""
    with workspace.database.write() as db:
        keys = documents.keys_of(db, id_list(ids), removed_too=True)
        with_joined = [*keys, *joins.members(db, keys)]
        if keep_out:
            _exclude(db, with_joined)
        removed = document_writes.remove(db, keys)
        unneeded = uploads.without_documents(db, uploads.folder_of(workspace.folder), with_joined)
        # An upload is deleted with its documents, so whoever uploads it again is asking them back.
        file_ids = [file.id for path in unneeded for file in sources.files_under(db, str(path)).values()]
        exclusions.drop(db, (stored.key for stored in sources.by_files(db, file_ids)))
    for path in unneeded:
        path.unlink(missing_ok=True)
    erase_traces(workspace)
    return removed


def _exclude(db: Connection, keys: Sequence[int]) -> None:
    for start in range(0, len(keys), _TEXTS_AT_ONCE):
        some = keys[start : start + _TEXTS_AT_ONCE]
        contents = documents.whole(db, some) | joins.contents(db, some)
        exclusions.add(db, {key: edits.sketch(contents[key]) if key in contents else None for key in some})


def remove_gone(workspace: Workspace, file_ids: Sequence[int]) -> int:
    """Remove what these files no longer have, and return how many documents that was.

    A document that a person is being asked about stays, since the answer needs its text.
    """
    with workspace.database.write() as db:
        in_question = {question.old for question in identity_questions.unanswered(db)}
        keys = [key for key in sources.gone_keys(db, file_ids) if key not in in_question]
        keys += joins.contents(db, sources.gone_and_joined(db, file_ids))
        removed = document_writes.remove(db, keys)
    if keys:
        erase_traces(workspace)
    return removed


def excluded(workspace: Workspace) -> list[DocumentSource]:
    with workspace.database.read() as db:
        keys = list(exclusions.sketches(db))
        rows, gone = documents.by_keys(db, keys), sources.gone_among(db, keys)
    return [DocumentSource(rows[key].id, rows[key].source, key in gone) for key in keys]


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
