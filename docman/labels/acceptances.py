"""Documents that a person took for a category in bulk, unread. That is no label, and any label overrides it."""

from collections.abc import Sequence

import numpy as np

from docman.arrays import Integers
from docman.space.snapshot import Snapshot
from docman.store import Connection, history, labels
from docman.store.categories import Catalogue
from docman.workspace import Workspace

NOT_ACCEPTED = -1


def accept(db: Connection, who: str, category: int, keys: Sequence[int], summary: str) -> int:
    """Record an acceptance as one action, and return that."""
    action = history.begin(db, who, "accept", summary)
    labels.accept(db, action, category, keys)
    return action


def accepted_into(workspace: Workspace, snapshot: Snapshot, known: Catalogue, category: int) -> Integers:
    """For each row, the category that it or an exact copy was last accepted into, or NOT_ACCEPTED.

    The categories of an exclusive group compete, so all of them count. Among tags only `category` does.
    The array is shared between callers, and must not be changed.
    """
    tag = None if known.group.exclusive else category

    def read() -> Integers:
        with workspace.database.read() as db:
            acceptances = labels.accepted(db, known)
        by_original = np.full(len(snapshot), NOT_ACCEPTED, np.int32)
        for acceptance in acceptances:
            if tag in (None, acceptance.category):
                rows = snapshot.rows_of(acceptance.keys)
                by_original[snapshot.original[rows[rows >= 0]]] = acceptance.category
        return by_original[snapshot.original]

    with workspace.database.read() as db:
        stamp = snapshot.stamp, labels.accepting_actions(db), tuple(known.survivors.items())
    return workspace.memoize(("accepted", known.group.id, tag), stamp, read)
