"""Imports `Document` values that a program or a host gives."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from docman.errors import InputError
from docman.importing import writing
from docman.importing.identity.rules import Pairing, Version
from docman.store import Connection, document_writes, documents
from docman.store.document_writes import Entry, Written
from docman.store.documents import Stored
from docman.text import Encoded, encode
from docman.text.content import content_hash, context_suffix, storable
from docman.types.documents import Added, Document
from docman.workspace import Workspace

BATCH_DOCUMENTS = 24_000
_FIRST_BATCH = 3000  # batches double from here, so that writing can start soon
BATCH_CHARACTERS = 32_000_000


class _Batch(NamedTuple):
    documents: list[Document]
    hashes: list[str]
    needs_tokens: list[bool]
    encoded: Encoded  # empty for the documents that need no tokens


def add(workspace: Workspace, given: Iterable[Document]) -> Added:
    """Import documents in batches, so that any number of them takes little memory."""
    written: list[Written] = []
    waiting: list[Future[_Batch]] = []
    with ThreadPoolExecutor(1) as tokenizer:  # works on one batch while the one before is written
        try:
            for batch in _batches(workspace, given):
                waiting.append(tokenizer.submit(_prepare, workspace, batch))
                if len(waiting) > 1:
                    written += _write(workspace, waiting.pop(0).result())
                    workspace.progress("Adding documents", len(written), None)
        finally:
            for prepared in waiting:
                written += _write(workspace, prepared.result())
    workspace.progress("Adding documents", len(written), len(written))
    counts = Counter(one.outcome for one in written)
    return Added(counts["added"], counts["updated"], counts["unchanged"], tuple(one.id for one in written))


def _prepare(workspace: Workspace, batch: list[Document]) -> _Batch:
    hashes = [content_hash(document.title, document.text, document.metadata) for document in batch]
    with workspace.database.read() as db:
        needs_tokens = _new_or_changed(_stored_versions(db, batch, hashes), hashes)
    return _Batch(batch, hashes, needs_tokens, _encode(batch, needs_tokens))


def _write(workspace: Workspace, batch: _Batch) -> list[Written]:
    encoded = batch.encoded
    with workspace.database.write() as db:
        stored = _stored_versions(db, batch.documents, batch.hashes)
        needs_tokens = _new_or_changed(stored, batch.hashes)
        if needs_tokens != batch.needs_tokens:  # one of them was written since the batch was prepared
            encoded = _encode(batch.documents, needs_tokens)
        keys = (old.key if old else None for old in stored)
        return writing.write(workspace, list(map(Entry, batch.documents, batch.hashes, keys)), encoded)


def _new_or_changed(stored: list[Stored | None], hashes: list[str]) -> list[bool]:
    return [
        old is None or old.removed or old.content_hash != new for old, new in zip(stored, hashes, strict=True)
    ]


def _encode(batch: list[Document], wanted: list[bool]) -> Encoded:
    chosen = [document if keep else Document() for document, keep in zip(batch, wanted, strict=True)]
    return encode([document.title for document in chosen], [document.text for document in chosen])


def _stored_versions(db: Connection, batch: list[Document], hashes: list[str]) -> list[Stored | None]:
    """The stored version of each document: by its source and id or, without an id, by its content."""
    own_ids: defaultdict[str, list[str]] = defaultdict(list)
    without_id = set()
    for document, content in zip(batch, hashes, strict=True):
        if document.id is None:
            without_id.add((document.source, content))
        else:
            own_ids[document.source].append(document.id)
    found = [old for source, ids in own_ids.items() for old in documents.by_source(db, source, ids)]
    for old in documents.by_hashes(db, (content for _, content in without_id)):
        if old.own_id is None and (old.source, old.content_hash) in without_id:
            found.append(old)
    if not found:
        return [None] * len(batch)
    # A program vouches for its ids, so they are lasting ones and leave no doubt.
    pairing = Pairing(
        (_version(at, old.source, old.own_id, old.content_hash, old.removed) for at, old in enumerate(found)),
        (_version(at, new.source, new.id, hashes[at]) for at, new in enumerate(batch)),
    )
    stored = {pair.new.number: found[pair.old.number] for pair in pairing.by_all_rules()}
    return [stored.get(position) for position in range(len(batch))]


def _version(number: int, source: str, own_id: str | None, content: str, gone: bool = False) -> Version:
    return Version(number, source, own_id or "", content, lasting_id=own_id or "", gone=gone)


def _batches(workspace: Workspace, given: Iterable[Document]) -> Iterator[list[Document]]:
    """Batches in which no document occurs twice. If `given` raises, what it gave before is still yielded."""
    batch: dict[object, Document] = {}
    characters, size = 0, min(_FIRST_BATCH, BATCH_DOCUMENTS)
    try:
        for document in given:
            document = _checked(document, workspace.config.add.max_text_mb)
            identity = document.source, document.id or _content(document)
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


def _content(document: Document) -> tuple[str, str, str]:
    return document.title, document.text, context_suffix(document.metadata, has_text=bool(document.text))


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
    document_writes.metadata_json(document)  # raises now, so that the rest of the batch is not lost later
    id = None if document.id in (None, "") else storable(str(document.id))
    source = storable(document.source)
    if (id, source) == (document.id, document.source):
        return document
    return replace(document, id=id, source=source)
