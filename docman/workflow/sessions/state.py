"""Which rows of the space a session has read, and which it may still offer."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from docman.arrays import Integers, Mask
from docman.labels import acceptances, asking, decisions
from docman.space.snapshot import Snapshot
from docman.store import sessions
from docman.store.categories import Catalogue
from docman.store.labels import Ledger
from docman.types.sessions import SessionQuery
from docman.workflow.sessions.handle import Handle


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
    """The session as it stands now. It is derived once for each state of the documents and labels."""
    workspace = session.workspace
    snapshot, ledger = workspace.snapshot(), workspace.ledger(session.group)
    with workspace.database.read() as db:
        queries = sessions.queries_of(db, session.category)
    stamp = snapshot.stamp, ledger.stamp, tuple(queries)
    return workspace.memoize(
        ("session state", session.category), stamp, lambda: _derive(session, snapshot, ledger, queries)
    )


def _derive(session: Handle, snapshot: Snapshot, ledger: Ledger, queries: list[SessionQuery]) -> SessionState:
    workspace, category = session.workspace, session.category
    known = session.checked(ledger.catalogue)
    answers: list[tuple[int, int, bool]] = []
    rivals: dict[int, list[int]] = {}
    for row, decision in decisions.decided_rows(snapshot, ledger).own.items():
        if category in decision.members or category in decision.rejected:
            answers.append((decision.label_id, row, category in decision.members))
        elif known.group.exclusive and decision.members:
            rivals.setdefault(min(decision.members), []).append(row)
    _, read, relevant = np.array(sorted(answers), np.intp).reshape(-1, 3).T

    with workspace.database.read():  # one transaction for both
        skipped = asking.skipped_rows(workspace, snapshot, asking.Asker(known.group.id, category))
        accepted_into = acceptances.accepted_into(workspace, snapshot, known, category)
    undecided = asking.askable_rows(snapshot)
    undecided[snapshot.original[np.concatenate([read, *rivals.values()])]] = False
    unread = undecided & (accepted_into == acceptances.NOT_ACCEPTED)
    return SessionState(
        session=session,
        snapshot=snapshot,
        catalogue=known,
        read=read,
        relevant=relevant.astype(bool),
        rivals=rivals,
        unread=unread,
        skipped=skipped[unread[skipped]],
        accepted=np.flatnonzero(undecided & (accepted_into == category)),
        queries=queries,
    )
