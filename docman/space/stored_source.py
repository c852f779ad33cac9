"""Read a space's documents from the store, a batch at a time, so that no transaction lasts long."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from docman.space import form
from docman.store import Database, beginnings, blocks, vocabulary
from docman.store.beginnings import Beginning, Provenance
from docman.text import Tokens
from docman.text.encoding import select_documents


@dataclass(frozen=True)
class StoredSource:
    database: Database
    layout: blocks.Layout
    slots: NDArray[np.int64]  # of each row

    def tokens(self, rows: slice = slice(None)) -> Iterator[Tokens]:
        layout, slots = self.layout, self.slots[rows]
        if not len(slots):
            yield np.zeros(0, np.int32)
        for numbers in layout.batches(np.unique(layout.holding(slots))):
            with self.database.read() as db:
                tokens = blocks.read(db, layout.slots[numbers].tolist())
            first = np.searchsorted(slots, layout.slots[numbers[0]])
            wanted = np.isin(layout.slots_in(numbers), slots[first:])
            yield tokens if wanted.all() else select_documents(tokens, np.flatnonzero(wanted))

    def beginnings(self, rows: slice) -> list[Beginning]:
        with self.database.read() as db:
            return beginnings.read(db, self.slots[rows].tolist(), form.CHARACTERS)

    def provenances(self, rows: slice) -> list[Provenance]:
        with self.database.read() as db:
            return beginnings.provenances(db, self.slots[rows].tolist())

    def spell(self, word_ids: Sequence[int]) -> list[str]:
        with self.database.read() as db:
            spelled = vocabulary.spell(db, word_ids)
        return [spelled.get(id, "") for id in word_ids]
