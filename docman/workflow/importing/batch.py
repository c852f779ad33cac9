"""The work of one job, wherever it runs: read, hash and tokenise."""

from collections.abc import Iterable
from dataclasses import dataclass

from docman.readers import reading
from docman.readers.source import Item, Record
from docman.text import Encoded, encode
from docman.text.content import content_hash
from docman.types.files import Remark, Skipped


@dataclass(frozen=True)
class Batch:
    """`hashes` and `encoded` follow the order of `records`."""

    records: list[Record]
    hashes: list[str]
    encoded: Encoded
    notes: list[Skipped | Remark]


def extract(items: Iterable[Item]) -> Batch:
    records, notes = [], []
    for item in reading.finish(items):
        if isinstance(item, Record):
            records.append(item)
        else:
            notes.append(item)
    titles, texts = [record.title for record in records], [record.text for record in records]
    return Batch(records, list(map(content_hash, titles, texts)), encode(titles, texts), notes)
