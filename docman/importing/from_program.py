"""Add and remove documents. Programs' documents come here directly; files come through `importing`."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from docman.errors import InputError
from docman.space import array_cache
from docman.store import Connection, document_writes, documents, revisions
from docman.store.document_writes import Entry, Saved
from docman.store.documents import Stored
from docman.text import Encoded, encode
from docman.text.content import content_hash, storable
from docman.types.documents import Added, Document
from docman.workspace import Workspace, language
from docman.workspace.arguments import id_list

BATCH_DOCUMENTS = 24_000
_FIRST_BATCH = 3000  # they double from here, so that writing can start soon
BATCH_CHARACTERS = 32_000_000
_DETECTS_AFTER_GROWTH = 1.1


class _Batch(NamedTuple):
    documents: list[Document]
    hashes: list[str]
    stale: list[bool]
    encoded: Encoded


def add(workspace: Workspace, given: Iterable[Document]) -> Added:
    """Store documents in batches, so that any number of them takes little memory."""
    saved: list[Saved] = []
    waiting: list[Future[_Batch]] = []
    with ThreadPoolExecutor(1) as tokenizer:  # works on one batch while the one before is written
        try:
            for batch in _batches(workspace, given):
                waiting.append(tokenizer.submit(_prepare, workspace, batch))
                if len(waiting) > 1:
                    saved += _save(workspace, waiting.pop(0).result())
                    workspace.progress("Adding documents", len(saved), None)
        finally:
            for prepared in waiting:
                saved += _save(workspace, prepared.result())
    workspace.progress("Adding documents", len(saved), len(saved))
    counts = Counter(one.outcome for one in saved)
    return Added(counts["added"], counts["updated"], counts["unchanged"], tuple(one.id for one in saved))


def write(workspace: Workspace, entries: Sequence[Entry], encoded: Encoded) -> list[Saved]:
    """Save one batch whose identities are settled, joining the caller's transaction if there is one."""
    with workspace.database.write() as db:
        before = revisions.latest(db).tokens
        saved = document_writes.save(db, entries, encoded)
        if _growth_step(revisions.latest(db).tokens) > _growth_step(before):
            language.detect(workspace, db)
        return saved


def remove(workspace: Workspace, ids: Iterable[str]) -> int:
    with workspace.database.write() as db:
        removed = document_writes.remove(db, documents.keys_of(db, id_list(ids), removed_too=True))
    erase_traces(workspace)
    return removed


def erase_traces(workspace: Workspace) -> None:
    """After a removal has been committed, clear what the cache and the database's log still hold of it."""
    workspace.spaces.forget_removed()
    with workspace.database.read() as db:
        workspace.indexes.forget_removed(db)
    own = {"space", "search"}  # these two have just erased their share; the rest is quick to derive
    array_cache.discard(path for path in workspace.cache.iterdir() if path.is_dir() and path.name not in own)
    workspace.database.flush_log()


def _growth_step(tokens: int) -> int:
    """Goes up by one whenever the collection has grown by a tenth."""
    return int(math.log(1 + tokens, _DETECTS_AFTER_GROWTH))


def _prepare(workspace: Workspace, batch: list[Document]) -> _Batch:
    hashes = [content_hash(document.title, document.text) for document in batch]
    with workspace.database.read() as db:
        stale = _stale(_matches(db, batch, hashes), hashes)
    return _Batch(batch, hashes, stale, _encode(batch, stale))


def _save(workspace: Workspace, batch: _Batch) -> list[Saved]:
    encoded = batch.encoded
    with workspace.database.write() as db:
        known = _matches(db, batch.documents, batch.hashes)
        if (stale := _stale(known, batch.hashes)) != batch.stale:  # one was written in the meantime
            encoded = _encode(batch.documents, stale)
        entries = list(map(Entry, batch.documents, batch.hashes, (old.key if old else None for old in known)))
        return write(workspace, entries, encoded)


def _stale(known: list[Stored | None], hashes: list[str]) -> list[bool]:
    """Which documents must be tokenised: saving ignores the words of the unchanged ones."""
    return [
        old is None or old.removed or old.content_hash != new for old, new in zip(known, hashes, strict=True)
    ]


def _encode(batch: list[Document], wanted: list[bool]) -> Encoded:
    chosen = [document if keep else Document() for document, keep in zip(batch, wanted, strict=True)]
    return encode([document.title for document in chosen], [document.text for document in chosen])


def _matches(db: Connection, batch: list[Document], hashes: list[str]) -> list[Stored | None]:
    """The stored version of each document: by its source and id or, without an id, by its content."""
    own_ids: dict[str, list[str]] = {}
    for document in batch:
        if document.id is not None:
            own_ids.setdefault(document.source, []).append(document.id)
    found = [old for source, ids in own_ids.items() for old in documents.by_source(db, source, ids)]
    found += documents.by_hashes(db, (new for one, new in zip(batch, hashes, strict=True) if one.id is None))
    by_identity = {(old.source, old.own_id or (old.content_hash,)): old for old in found}
    return [by_identity.get((one.source, one.id or (new,))) for one, new in zip(batch, hashes, strict=True)]


def _batches(workspace: Workspace, given: Iterable[Document]) -> Iterator[list[Document]]:
    """Batches in which no document stands twice. If `given` fails, what it gave before is still yielded."""
    batch: dict[object, Document] = {}
    characters, size = 0, min(_FIRST_BATCH, BATCH_DOCUMENTS)
    try:
        for document in given:
            document = _checked(document, workspace.config.add.max_text_mb)
            identity = document.source, document.id or (document.title, document.text)
            if identity in batch or len(batch) == size or characters > BATCH_CHARACTERS:
                yield list(batch.values())
                batch, characters, size = {}, 0, min(2 * size, BATCH_DOCUMENTS)
            batch[identity] = document
            characters += len(document.text)
    except (Exception, KeyboardInterrupt):
        if batch:
            yield list(batch.values())
        raise
    if batch:
        yield list(batch.values())


def _checked(document: Document, max_text_mb: int) -> Document:
    if not isinstance(document, Document):
        raise InputError(f"add takes docman.Document values, not {type(document).__name__}.")
    for name, kind in (("title", str), ("text", str), ("source", str), ("metadata", Mapping)):
        if not isinstance(value := getattr(document, name), kind):
            raise InputError(
                f"The {name} of document {document.id!r} is {type(value).__name__}, but must be {kind.__name__}."
            )
    if len(document.text) > max_text_mb << 20:
        raise InputError(
            f"Document {document.id!r} is over {max_text_mb} MB. Split it, or raise add.max_text_mb."
        )
    document_writes.metadata_json(document)
    id, source = None if document.id in (None, "") else storable(str(document.id)), storable(document.source)
    return (
        document
        if (id, source) == (document.id, document.source)
        else replace(document, id=id, source=source)
    )
