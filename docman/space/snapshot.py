"""A collection's space at one revision, with the way from its rows to documents and back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from docman.space.space import Space
from docman.store.revisions import Revision


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Rows keep their numbers while `generation` stays the same; new and edited documents get new ones."""

    space: Space
    revision: Revision
    generation: str  # changes when the space is fitted anew
    retired: NDArray[np.int64]  # the slots of removed documents and of earlier versions
    copy_keys: Sequence[Sequence[int]]  # each set of exact copies, oldest first

    def __len__(self) -> int:
        return len(self.space)

    @property
    def stamp(self) -> str:
        """Names this state, for whatever is derived from it."""
        return f"{self.generation} {self.revision.stamp}"

    @property
    def keys(self) -> NDArray[np.int64]:
        """The document key of each row."""
        return self.space.arrays["keys"]

    @property
    def slots(self) -> NDArray[np.int64]:
        return self.space.arrays["slots"]

    @cached_property
    def alive(self) -> NDArray[np.bool_]:
        """False for the rows of removed documents and earlier versions, which are never to be shown."""
        return ~np.isin(self.slots, self.retired)

    def rows_of(self, keys: Iterable[int] | NDArray[np.integer]) -> NDArray[np.intp]:
        """The row of each document key; -1 for a document that is not here."""
        wanted = keys if isinstance(keys, np.ndarray) else np.fromiter(keys, np.intp)
        return self._row_by_key.take(wanted, mode="clip")

    @cached_property
    def original(self) -> NDArray[np.intp]:
        """For each row, the row of its oldest exact copy: itself, for most."""
        original = np.arange(len(self))
        copies = self.rows_of(key for keys in self.copy_keys for key in keys)
        original[copies] = self.rows_of(keys[0] for keys in self.copy_keys for _ in keys)
        return original

    @cached_property
    def _row_by_key(self) -> NDArray[np.intp]:
        rows = np.full(self.keys.max(initial=0) + 2, -1)
        rows[self.keys[self.alive]] = np.flatnonzero(self.alive)
        return rows
