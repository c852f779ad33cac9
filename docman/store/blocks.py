"""The words of every document, as sequences of word ids.

Each version of a document takes the next *slot*. A *block* is one row that holds the sequences of
consecutive slots, with GAP tokens between them, so that a million documents load in a few large reads.
Blocks are only appended. When a document is edited or removed, its slot is *retired*: emptied, not reused.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, select, update

from docman.store.revisions import Revision
from docman.store.schema import blocks, retired_slots
from docman.store.sql import among, as_list, insert_rows, listed
from docman.text import GAP, Tokens
from docman.text.encoding import document_bounds, ranges

BLOCK_TOKENS = 32_768  # small enough that erasing a document, or checking a rare phrase, reads little
BATCH_TOKENS = 250_000  # larger batches fall out of the processor's cache
_STORED_DTYPE = np.dtype("<i4")
_TOKENS = (
    select(blocks.c.tokens).where(blocks.c.first_slot.in_(listed("slots"))).order_by(blocks.c.first_slot)
)


class Layout(NamedTuple):
    """One entry for each block. Like a sparse matrix's `indptr`, `slots` and `positions` end with the totals."""

    slots: NDArray[np.int64]  # the block's first slot
    positions: NDArray[np.int64]  # the number of tokens stored before it
    revisions: NDArray[np.int64]  # the revision that last changed it

    def holding(self, slots: NDArray[np.integer]) -> NDArray[np.intp]:
        """The number of the block that holds each slot."""
        return np.searchsorted(self.slots, slots, side="right") - 1

    def slots_in(self, numbers: NDArray[np.integer]) -> NDArray[np.intp]:
        """The slot of each document in these blocks."""
        documents_per_block = np.diff(self.slots)
        return ranges(self.slots[numbers], documents_per_block[numbers])

    def batches(self, numbers: NDArray[np.integer], tokens: int = BATCH_TOKENS) -> list[NDArray[np.integer]]:
        """Block numbers, split into runs of about so many tokens."""
        if not len(numbers):
            return []
        tokens_per_block = np.diff(self.positions)[numbers]
        batch_of_block = np.cumsum(tokens_per_block) // tokens
        batch_starts = np.flatnonzero(np.diff(batch_of_block)) + 1
        return np.split(numbers, batch_starts)


def layout(db: Connection, revision: Revision) -> Layout:
    query = select(blocks.c.first_slot, blocks.c.position, blocks.c.revision).order_by(blocks.c.position)
    rows = [tuple(row) for row in db.execute(query)]
    totals = (revision.slots, revision.tokens, 0)
    slots, positions, revisions = np.array([*rows, totals], np.int64).T.copy()
    return Layout(slots, positions, revisions[:-1])


def read(db: Connection, first_slots: Iterable[int]) -> Tokens:
    """The blocks that start at these slots, as one sequence. A retired slot is an empty document."""
    blobs = db.execute(_TOKENS, {"slots": as_list(first_slots)}).scalars()
    return np.frombuffer(b"".join(blobs), _STORED_DTYPE)


def append(db: Connection, tokens: Tokens, revision: Revision) -> None:
    """Store the documents whose slots and tokens `revision` has just added."""
    document_starts = document_bounds(tokens)[:-1]
    first_slot = revision.slots - len(document_starts)
    first_position = revision.tokens - len(tokens)
    # A block begins with the first document that starts in each stretch of BLOCK_TOKENS.
    stretch_of_document = document_starts // BLOCK_TOKENS
    first_documents = np.flatnonzero(np.diff(stretch_of_document, prepend=-1)).tolist()
    block_starts = document_starts[first_documents].tolist()
    pieces = np.split(tokens, block_starts[1:])
    rows = [
        (
            first_slot + document,
            first_position + start,
            revision.number,
            piece.astype(_STORED_DTYPE).tobytes(),
        )
        for document, start, piece in zip(first_documents, block_starts, pieces, strict=False)
    ]
    insert_rows(db, blocks, "first_slot position revision tokens", rows)


def retire(db: Connection, slots: Sequence[int], revision: Revision) -> None:
    """Erase the words in these slots. Their gaps stay, so that the other slots keep their numbers."""
    if not slots:
        return
    insert_rows(db, retired_slots, "slot", [(slot,) for slot in slots])
    first_slots = layout(db, revision).slots.tolist()
    slots_by_block = defaultdict(list)
    for slot in slots:
        block = bisect_right(first_slots, slot) - 1
        slots_by_block[first_slots[block]].append(slot)
    for first_slot, retiring in slots_by_block.items():
        tokens = read(db, [first_slot])
        lengths = np.diff(document_bounds(tokens))
        slot_of_token = np.repeat(first_slot + np.arange(len(lengths)), lengths)
        is_erased = np.isin(slot_of_token, retiring) & (tokens != GAP)
        block_row = update(blocks).where(blocks.c.first_slot == first_slot)
        db.execute(block_row.values(tokens=tokens[~is_erased].tobytes(), revision=revision.number))


def touch(db: Connection, slots: Sequence[int], revision: Revision) -> None:
    """Record that the documents in these slots changed in something other than their words."""
    if slots:
        known = layout(db, revision)
        first_slots = np.unique(known.slots[known.holding(np.array(slots))]).tolist()
        db.execute(
            update(blocks).where(blocks.c.first_slot.in_(among(first_slots))).values(revision=revision.number)
        )


def retired(db: Connection) -> NDArray[np.int64]:
    """The slots of removed documents and of earlier versions, ascending."""
    query = select(retired_slots).order_by(retired_slots.c.slot)
    return np.array(db.execute(query).scalars().all(), np.int64)


def word_counts(db: Connection, first_slots: Iterable[int], size: int) -> NDArray[np.int64]:
    """How often each word id below `size` occurs in these blocks."""
    counts = np.zeros(size + 1, np.int64)  # the last entry collects all larger ids
    for blob in db.execute(_TOKENS, {"slots": as_list(first_slots)}).scalars():
        np.add.at(counts, np.minimum(np.frombuffer(blob, _STORED_DTYPE), size), 1)
    return counts[:size]
