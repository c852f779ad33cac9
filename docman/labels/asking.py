"""The books of asking a person, for the review queue and for sessions alike: what was offered, and what skipped.

Exact copies share their answer, so the oldest of them stands for all.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from docman.arrays import Integers, Mask
from docman.labels.labeling import catalogue_of, mention
from docman.store import documents, history, offers
from docman.store.offers import Offer
from docman.workspace import Workspace
from docman.workspace.arguments import id_list

if TYPE_CHECKING:
    from docman.space.snapshot import Snapshot


class Asker(NamedTuple):
    """Who asks: a group's review queue, or the session of one of its categories."""

    group: int
    session: int | None = None


def offer(workspace: Workspace, snapshot: "Snapshot", asker: Asker, made: Iterable[Offer]) -> None:
    """Record questions before anyone answers them, with the size that the collection had then."""
    size = {offers.SLOTS: snapshot.revision.slots}
    dated = [one._replace(details={**(one.details or {}), **size}) for one in made]
    if dated:
        # No person's work is in an offer, so it need not wait for the disk.
        with workspace.database.write(durable=False) as db:
            offers.record(db, asker.group, asker.session, dated)


def skip(workspace: Workspace, ids: Iterable[str], group: str | None, session: int | None = None) -> None:
    """Put documents off, as one action. Joins the caller's transaction if there is one."""
    if not (ids := id_list(ids)):
        return
    with workspace.database.write() as db:
        keys = documents.keys_of(db, ids)
        known = catalogue_of(db, group)
        purpose = "" if session is None else f" for {known.names[session]}"
        action = history.begin(db, workspace.who, "skip", f"{mention(ids)}: skipped{purpose}")
        offers.skip(db, action, known.group.id, session, keys)


def skipped_rows(workspace: Workspace, snapshot: "Snapshot", asker: Asker) -> Integers:
    """The rows that stand for the skipped documents, in the order skipped. Some may be answered by now."""
    with workspace.database.read() as db:
        rows = snapshot.rows_of(offers.skipped(db, asker.group, asker.session))
    originals = snapshot.original[rows[rows >= 0]]
    return np.fromiter(dict.fromkeys(originals.tolist()), np.intp)


def askable_rows(snapshot: "Snapshot") -> Mask:
    """The documents that are in the collection and are no exact copy of an earlier one."""
    return np.asarray(snapshot.alive & (snapshot.original == np.arange(len(snapshot))))
