"""The decisions that stand, by row of the space. Exact copies share theirs."""

from typing import NamedTuple

import numpy as np

from docman.space.snapshot import Snapshot
from docman.store.labels import Decision, Ledger


class Decided(NamedTuple):
    """Decisions by row, for documents that are in the collection."""

    own: dict[int, Decision]  # given to the document itself: the training data
    shared: dict[int, Decision]  # of exact copies without their own, which are not asked about


def decided_rows(snapshot: Snapshot, ledger: Ledger) -> Decided:
    rows = snapshot.rows_of(ledger.decisions).tolist()
    own = dict(zip(rows, ledger.decisions.values(), strict=True))
    own.pop(-1, None)  # the removed documents
    return Decided(own, _shared_with_copies(snapshot, own) if snapshot.copy_keys else {})


def _shared_with_copies(snapshot: Snapshot, own: dict[int, Decision]) -> dict[int, Decision]:
    """A copy without a decision of its own takes the latest one among its copies."""
    original, rows = snapshot.original, np.fromiter(own, np.intp)
    has_copies = np.bincount(original)[original[rows]] > 1
    oldest_first = sorted(rows[has_copies].tolist(), key=lambda row: own[row].label_id)
    latest = {original[row]: own[row] for row in oldest_first}
    copies = np.flatnonzero(np.isin(original, list(latest))).tolist()
    return {row: latest[original[row]] for row in copies if row not in own}
