"""Batches of tokenised records: each job yields a small one, and several are joined for one transaction."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from docman.readers import reading
from docman.readers.source import MEGABYTE, Item, Record
from docman.text import Encoded, encode
from docman.text.content import content_hash
from docman.text.encoding import join
from docman.types.files import Remark, Skipped

_SMALLEST_COMMIT = 8 * MEGABYTE
_LARGEST_COMMIT = 96 * MEGABYTE
_SECONDS_BETWEEN_COMMITS = 15
# An estimate of the memory that a record needs besides its text.
_RECORD_BYTES = 400


@dataclass(frozen=True)
class Batch:
    """`hashes` and `encoded` follow the order of `records`."""

    records: list[Record]
    hashes: list[str]
    encoded: Encoded
    notes: list[Skipped | Remark]
    # The files whose last records are in this batch.
    finished: list[str] = field(default_factory=list)


def extract(items: Iterable[Item]) -> Batch:
    """Read, hash and tokenise one job's items. This is what runs in a worker."""
    records, notes = [], []
    for item in reading.finish(items):
        if isinstance(item, Record):
            records.append(item)
        else:
            notes.append(item)
    titles = [record.title for record in records]
    texts = [record.text for record in records]
    hashes = [content_hash(record.title, record.text, record.metadata) for record in records]
    return Batch(records, hashes, encode(titles, texts), notes)


def joined_for_commits(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Join batches into larger ones, each half the size of all before it, within the commit limits.

    Each commit rewrites most pages of the store's indexes, so small commits would make the cost quadratic.
    If `batches` raises, what it gave before is still yielded.
    """
    pending: list[Batch] = []
    pending_bytes = committed_bytes = 0
    last_commit = time.monotonic()
    try:
        for batch in batches:
            pending.append(batch)
            pending_bytes += sum(len(record.text) + _RECORD_BYTES for record in batch.records)
            target_bytes = min(_LARGEST_COMMIT, max(_SMALLEST_COMMIT, committed_bytes // 2))
            if pending_bytes >= target_bytes or time.monotonic() - last_commit > _SECONDS_BETWEEN_COMMITS:
                yield _joined(pending)
                committed_bytes += pending_bytes
                pending, pending_bytes = [], 0
                last_commit = time.monotonic()
    except (Exception, KeyboardInterrupt):
        if pending:
            yield _joined(pending)
        raise
    if pending:
        yield _joined(pending)


def _joined(batches: Sequence[Batch]) -> Batch:
    return Batch(
        [record for batch in batches for record in batch.records],
        [content for batch in batches for content in batch.hashes],
        join([batch.encoded for batch in batches]),
        [note for batch in batches for note in batch.notes],
        [path for batch in batches for path in batch.finished],
    )
