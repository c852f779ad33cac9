"""Term vectors, kept as token sequences in blocks: a million documents load in under a second."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, select, update

from docman.store.revisions import Revision
from docman.store.schema import blocks, retired_slots
from docman.store.sql import as_list, insert_rows, listed
from docman.text import GAP, Tokens
from docman.text.encoding import document_bounds, ranges

BLOCK_TOKENS = 32_768  # small enough that erasing a document, or checking a rare phrase, reads little
BATCH_TOKENS = 250_000  # work on more at once spends its time fetching fresh memory
_STORED = np.dtype("<i4")
_TOKENS = (
    select(blocks.c.tokens).where(blocks.c.first_slot.in_(listed("slots"))).order_by(blocks.c.first_slot)
)


class Layout(NamedTuple):
    """Where the blocks lie. `slots` and `positions` end with the totals, so they are one longer."""

    slots: NDArray[np.int64]
    positions: NDArray[np.int64]
    revisions: NDArray[np.int64]

    def holding(self, slots: NDArray[np.integer]) -> NDArray[np.intp]:
        """The number of the block that holds each slot."""
        return np.searchsorted(self.slots, slots, side="right") - 1

    def slots_in(self, numbers: NDArray[np.integer]) -> NDArray[np.intp]:
        """The slot of each document in these blocks."""
        return ranges(self.slots[numbers], np.diff(self.slots)[numbers])

    def batches(self, numbers: NDArray[np.integer], tokens: int = BATCH_TOKENS) -> list[NDArray[np.integer]]:
        """Block numbers, split into runs of about so many tokens."""
        filled = np.cumsum(np.diff(self.positions)[numbers]) // tokens
        return np.split(numbers, np.flatnonzero(np.diff(filled)) + 1) if len(numbers) else []


def layout(db: Connection, revision: Revision) -> Layout:
    query = select(blocks.c.first_slot, blocks.c.position, blocks.c.revision).order_by(blocks.c.position)
    rows = [tuple(row) for row in db.execute(query)]
    slots, positions, revisions = np.array([*rows, (revision.slots, revision.tokens, 0)], np.int64).T.copy()
    return Layout(slots, positions, revisions[:-1])


def read(db: Connection, first_slots: Iterable[int]) -> Tokens:
    """The blocks that start at these slots, as one sequence. A retired slot is an empty document."""
    return np.frombuffer(b"".join(db.execute(_TOKENS, {"slots": as_list(first_slots)}).scalars()), _STORED)


def append(db: Connection, tokens: Tokens, revision: Revision) -> None:
    """Store the documents whose slots and tokens `revision` has just added."""
    bounds = document_bounds(tokens)
    first_slot, position = revision.slots - (len(bounds) - 1), revision.tokens - len(tokens)
    firsts = np.flatnonzero(np.diff(bounds[:-1] // BLOCK_TOKENS, prepend=-1)).tolist()
    starts = bounds[firsts].tolist()
    rows = [
        (first_slot + first, position + start, revision.number, piece.astype(_STORED).tobytes())
        for first, start, piece in zip(firsts, starts, np.split(tokens, starts[1:]), strict=False)
    ]
    insert_rows(db, blocks, "first_slot position revision tokens", rows)


def retire(db: Connection, slots: Sequence[int], revision: Revision) -> None:
    """Erase the words in these slots."""
    if not slots:
        return
    insert_rows(db, retired_slots, "slot", [(slot,) for slot in slots])
    first_slots, by_block = layout(db, revision).slots.tolist(), defaultdict(list)
    for slot in slots:
        by_block[first_slots[bisect_right(first_slots, slot) - 1]].append(slot)
    for first_slot, emptied in by_block.items():
        tokens = read(db, [first_slot])
        lengths = np.diff(document_bounds(tokens))
        erased = np.repeat(np.isin(first_slot + np.arange(len(lengths)), emptied), lengths) & (tokens != GAP)
        change = update(blocks).where(blocks.c.first_slot == first_slot)
        db.execute(change.values(tokens=tokens[~erased].tobytes(), revision=revision.number))


def retired(db: Connection) -> NDArray[np.int64]:
    """The slots of removed documents and of earlier versions, ascending."""
    return np.array(
        db.execute(select(retired_slots).order_by(retired_slots.c.slot)).scalars().all(), np.int64
    )


def word_counts(db: Connection, first_slots: Iterable[int], size: int) -> NDArray[np.int64]:
    """How often each word id below `size` occurs in these blocks."""
    counts = np.zeros(size + 1, np.int64)
    for blob in db.execute(_TOKENS, {"slots": as_list(first_slots)}).scalars():
        np.add.at(counts, np.minimum(np.frombuffer(blob, _STORED), size), 1)
    return counts[:size]
