"""The decisions that stand, by row of the space. Exact copies share theirs."""

from typing import NamedTuple

from docman.labels import copies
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
    givers = copies.givers(ledger.decisions, snapshot.copy_keys)
    sharing = snapshot.rows_of(givers).tolist()
    shared = {row: ledger.decisions[giver] for row, giver in zip(sharing, givers.values(), strict=True)}
    return Decided(own, shared)
