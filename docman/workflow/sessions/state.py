"""Which rows of the space a session has read, and which it may still offer."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from docman.arrays import Integers, Mask
from docman.labels import acceptances, asking, decisions, session_offers
from docman.labels.session_offers import OfferLog
from docman.space.snapshot import Snapshot
from docman.store import sessions
from docman.store.categories import Catalogue
from docman.store.labels import Ledger
from docman.types.sessions import SessionQuery
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.scope import Scope, scope_of


@dataclass(frozen=True, eq=False)
class SessionState:
    session: Handle
    snapshot: Snapshot
    ledger: Ledger
    scope: Scope
    log: OfferLog  # offers made since may be missing, but none of those has an answer yet
    read: Integers  # in the order of their latest answers; those outside the scope teach too
    relevant: Mask  # for each of `read`
    rivals: dict[int, list[int]]  # the labelled members of each other category, in an exclusive group
    unread: Mask  # for each row: it is in the scope, undecided, and no exact copy of another
    skipped: Integers  # of the unread, in the order skipped
    accepted: Integers  # into this category, and still unread
    accepted_elsewhere: Integers  # of the unread: nobody looked at them, so they may still be members
    ever_skipped: Integers  # also those that are answered or accepted by now
    queries: list[SessionQuery]

    @property
    def catalogue(self) -> Catalogue:
        return self.ledger.catalogue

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
        """A member that was skipped belongs where it first came up, so answering it is no new find."""
        is_find = self.relevant & ~np.isin(self.read, self.ever_skipped)
        return int(np.argmax(is_find[::-1])) if is_find.any() else len(self.read)

    @cached_property
    def latest_of_copies(self) -> Integers:
        """Places in `read`: for each set of exact copies, that of its latest answer."""
        _, from_the_end = np.unique(self.snapshot.original[self.read[::-1]], return_index=True)
        return len(self.read) - 1 - from_the_end

    @cached_property
    def distinct_answers(self) -> tuple[Integers, Mask]:
        """The rows read within the scope, and their answers. Exact copies count once, by their latest answer."""
        places = self.latest_of_copies
        rows = self.snapshot.original[self.read[places]]
        in_scope = self.scope.holds[rows]
        return rows[in_scope], self.relevant[places[in_scope]]

    @property
    def found(self) -> int:
        return int(np.count_nonzero(self.distinct_answers[1]))

    def trained_on(self, kept: Mask) -> "SessionState":
        """The session as if only some of its answers had been given."""
        unread = self.unread.copy()
        unread[self.read[~kept]] = True
        return replace(self, read=self.read[kept], relevant=self.relevant[kept], unread=unread)

    def with_answer(self, row: int, relevant: bool) -> "SessionState":
        """The session as its learner will see it once an unread row is answered."""
        unread = self.unread.copy()
        unread[self.snapshot.original[row]] = False
        read = np.append(self.read, row)
        return replace(self, read=read, relevant=np.append(self.relevant, relevant), unread=unread)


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

    with workspace.database.read():  # one transaction for all three
        log = session_offers.offer_log(workspace, category)
        skipped = asking.skipped_rows(workspace, snapshot, asking.Asker(known.group.id, category))
        accepted_into = acceptances.accepted_into(workspace, snapshot, known, category)
    scope = scope_of(workspace, snapshot, queries, log, read)
    undecided = asking.askable_rows(snapshot) & scope.holds
    undecided[snapshot.original[np.concatenate([read, *rivals.values()])]] = False
    unread = undecided & (accepted_into != category)
    return SessionState(
        session=session,
        snapshot=snapshot,
        ledger=ledger,
        scope=scope,
        log=log,
        read=read,
        relevant=relevant.astype(bool),
        rivals=rivals,
        unread=unread,
        skipped=skipped[unread[skipped]],
        accepted=np.flatnonzero(undecided & (accepted_into == category)),
        accepted_elsewhere=np.flatnonzero(unread & (accepted_into != acceptances.NOT_ACCEPTED)),
        ever_skipped=skipped,
        queries=queries,
    )
