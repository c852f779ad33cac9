"""Which rows of the space a session has read, and which it may still offer."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from docman.polar.arrays import Integers, Mask
from docman.space.snapshot import Snapshot
from docman.store import labels, offers, sessions
from docman.store.categories import Catalogue
from docman.types.sessions import SessionQuery
from docman.workflow.sessions.handle import Handle
from docman.workspace import rows


@dataclass(frozen=True, eq=False)
class SessionState:
    session: Handle
    snapshot: Snapshot
    catalogue: Catalogue
    read: Integers  # in the order of their latest answers
    relevant: Mask  # for each of `read`
    rivals: dict[int, list[int]]  # the labelled members of each other category, in an exclusive group
    unread: Mask  # for each row: nobody has decided on it, and it is no exact copy of another
    skipped: Integers  # of the unread, in the order skipped
    accepted: Integers  # into this category, and still unread
    queries: list[SessionQuery]

    @property
    def name(self) -> str:
        return self.catalogue.names[self.session.category]

    @property
    def members(self) -> Integers:
        return self.read[self.relevant]

    @cached_property
    def offerable(self) -> Mask:
        offerable = self.unread.copy()
        offerable[self.skipped] = False
        return offerable

    @property
    def since_last_find(self) -> int:
        return int(np.argmax(self.relevant[::-1])) if self.relevant.any() else len(self.read)

    def trained_on(self, kept: Mask) -> "SessionState":
        """The session as if only some of its answers had been given."""
        unread = self.unread.copy()
        unread[self.read[~kept]] = True
        return replace(self, read=self.read[kept], relevant=self.relevant[kept], unread=unread)


def session_state(session: Handle) -> SessionState:
    workspace, category = session.workspace, session.category
    snapshot, ledger = workspace.snapshot(), workspace.ledger(session.group)
    known, decided = session.checked(ledger.catalogue), rows.decided(snapshot, ledger)
    answers: list[tuple[int, int, bool]] = []
    rivals: dict[int, list[int]] = {}
    exclusive = known.group.exclusive
    for row, decision in decided.own.items():
        if category in decision.members or category in decision.rejected:
            answers.append((decision.label_id, row, category in decision.members))
        elif exclusive and decision.members:
            rivals.setdefault(min(decision.members), []).append(row)
    _, read, relevant = np.array(sorted(answers), np.intp).reshape(-1, 3).T

    with workspace.database.read() as db:
        skipped = snapshot.rows_of(offers.skipped(db, known.group.id, category))
        queries, accepting = sessions.queries_of(db, category), sessions.accepting_actions(db)
    stamp = (snapshot.stamp, accepting, tuple(known.survivors.items()))
    untaken, accepted = workspace.memoize(
        ("untaken rows", category), stamp, lambda: _untaken(session, snapshot, known)
    )
    settled = snapshot.original[np.concatenate([read, *rivals.values()])]
    unread = untaken.copy()
    unread[settled] = False
    skipped = snapshot.original[skipped[skipped >= 0]]
    return SessionState(
        session,
        snapshot,
        known,
        read,
        relevant.astype(bool),
        rivals,
        unread,
        np.array(list(dict.fromkeys(skipped[unread[skipped]].tolist())), np.intp),
        accepted[~np.isin(accepted, settled)] if len(accepted) else accepted,
        queries,
    )


def _untaken(session: Handle, snapshot: Snapshot, known: Catalogue) -> tuple[Mask, Integers]:
    """The distinct documents that no bulk acceptance has taken, and those accepted into this category."""
    with session.workspace.database.read() as db:
        acceptances = labels.accepted(db, known)
    taken_by = np.zeros(len(snapshot), np.int32)
    for acceptance in acceptances:
        if known.group.exclusive or acceptance.category == session.category:
            taken = snapshot.rows_of(acceptance.keys)
            taken_by[snapshot.original[taken[taken >= 0]]] = acceptance.category
    distinct = snapshot.alive & (snapshot.original == np.arange(len(snapshot)))
    return distinct & (taken_by == 0), np.flatnonzero(taken_by == session.category)
