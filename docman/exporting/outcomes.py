"""What has been decided or guessed about each document in one group, as an export states it."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from docman.labels.decisions import decided_rows
from docman.store import labels
from docman.store.categories import Catalogue
from docman.store.labels import Decision
from docman.types.review import STATUSES, Status
from docman.workflow.review import verdicts
from docman.workflow.review.state import group_state
from docman.workspace import Workspace

MODEL = "docman"  # who "decided" a guess


class Outcome(NamedTuple):
    """A document's category, or one of its tags. An `unrelated` document may have a best guess too."""

    category: str | None
    status: Status
    decided_by: str

    @property
    def is_settled(self) -> bool:
        """Whether it needs no more attention: a person decided it, or docman filed it."""
        return self.status in ("labeled", "accepted", "filed")


_UNSORTED = (Outcome(None, "unrelated", MODEL),)


class Outcomes:
    """One group at one moment. Making it may train its model, so do that outside any transaction."""

    def __init__(self, workspace: Workspace, group: str | None) -> None:
        self._workspace = workspace
        ledger = workspace.ledger(group)
        self.catalogue: Catalogue = ledger.catalogue
        self._decisions: dict[int, Decision] = {}
        self._by_key: dict[int, tuple[Outcome, ...]] = {}
        if ledger.catalogue.names or ledger.decisions:
            self._derive()

    @property
    def name(self) -> str:
        return self.catalogue.group.name

    def of(self, key: int) -> tuple[Outcome, ...]:
        """One outcome or, among tags, one for each of the document's tags, with the surest first."""
        return self._by_key.get(key, _UNSORTED)

    def included(self, key: int, category: int) -> bool | None:
        """A person's decision for or against a category."""
        decision = self._decisions.get(key)
        if decision is None:
            return None
        if category in decision.members:
            return True
        is_elsewhere = self.catalogue.group.exclusive and decision.members
        return False if category in decision.rejected or is_elsewhere else None

    def _derive(self) -> None:
        state = group_state(self._workspace, self.name)
        snapshot, self.catalogue = state.snapshot, state.ledger.catalogue
        found = verdicts.outcome(state).verdicts
        decided = decided_rows(snapshot, state.ledger)
        by_row = decided.own | decided.shared
        self._decisions = dict(zip(snapshot.keys[list(by_row)].tolist(), by_row.values(), strict=True))
        with self._workspace.database.read() as db:
            acceptances = labels.accepted(db, self.catalogue)
            actions = [one.action for one in by_row.values()] + [one.action for one in acceptances]
            authors = labels.authors(db, actions)

        # Exact copies share an acceptance, so it is looked up by the row that stands for them all.
        accepted_by = {}
        for acceptance in acceptances:
            rows = snapshot.rows_of(acceptance.keys)
            for original in snapshot.original[rows[rows >= 0]].tolist():
                accepted_by[original, acceptance.category] = authors[acceptance.action][0]

        who = np.full(len(found.rows), MODEL, object)
        for at in np.flatnonzero(found.status == verdicts.LABELED).tolist():
            if decision := by_row.get(found.rows.item(at)):
                who[at] = authors[decision.action][0]
        for at in np.flatnonzero(found.status == verdicts.ACCEPTED).tolist():
            who[at] = accepted_by.get(
                (snapshot.original.item(found.rows.item(at)), found.best.item(at)), MODEL
            )

        # Few outcomes are distinct, so documents share them.
        codes = list(zip(found.best.tolist(), found.status.tolist(), who.tolist(), strict=True))
        distinct = {code: (Outcome(state.name(code[0]), STATUSES[code[1]], code[2]),) for code in set(codes)}
        by_key: defaultdict[int, tuple[Outcome, ...]] = defaultdict(tuple)
        for key, code in zip(snapshot.keys[found.rows].tolist(), codes, strict=True):
            by_key[key] += distinct[code]
        self._by_key = by_key
