"""Batches: what one job makes of its items, wherever it runs, and what one transaction writes."""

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
# What a record takes up besides its text.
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
    records, notes = [], []
    for item in reading.finish(items):
        if isinstance(item, Record):
            records.append(item)
        else:
            notes.append(item)
    titles, texts = [record.title for record in records], [record.text for record in records]
    return Batch(records, list(map(content_hash, titles, texts)), encode(titles, texts), notes)


def gathered(batches: Iterable[Batch]) -> Iterator[Batch]:
    """The batches joined into ones that grow with the import. If they break off, what came is still given.

    Each commit rewrites most pages of the store's indexes, so small commits would make the cost quadratic.
    """
    pending: list[Batch] = []
    size, written, since = 0, 0, time.monotonic()
    try:
        for batch in batches:
            pending.append(batch)
            size += sum(len(record.text) + _RECORD_BYTES for record in batch.records)
            is_large = size >= min(_LARGEST_COMMIT, max(_SMALLEST_COMMIT, written // 2))
            if is_large or time.monotonic() - since > _SECONDS_BETWEEN_COMMITS:
                yield _joined(pending)
                pending, size, written, since = [], 0, written + size, time.monotonic()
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
