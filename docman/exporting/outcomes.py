"""What has been decided or guessed about each document, as an export states it."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from docman.labels.decisions import decided_rows
from docman.store import labels
from docman.store.labels import Decision
from docman.types.labels import TAGS
from docman.types.review import STATUSES
from docman.workflow.review import verdicts
from docman.workflow.review.state import group_state
from docman.workflow.review.verdicts import ACCEPTED, FILED, LABELED
from docman.workspace import Workspace

_MODEL = "docman"


class Outcome(NamedTuple):
    category: str | None
    status: str
    decided_by: str
    tags: list[str]
    included: bool | None


class Outcomes:
    """One group at one moment. Making it may train the group's model."""

    def __init__(self, workspace: Workspace, group: str | None, category: str | None) -> None:
        state = group_state(workspace, group)
        known = state.ledger.catalogue
        self._state, self._verdicts = state, verdicts.outcome(state).verdicts
        only = next(iter(known.names)) if len(known.names) == 1 else None
        self._screened = known.id_of(category) if category else only
        self.screened = state.name(self._screened)
        self.keys = np.sort(state.snapshot.keys[state.snapshot.alive])
        self._tags = _settled_tags(workspace) if state.exclusive else {}
        self.has_tags = bool(self._tags)
        decided = decided_rows(state.snapshot, state.ledger)
        self._decisions = decided.own | decided.shared
        with workspace.database.read() as db:
            accepted = labels.accepted(db, known)
            actions = [one.action for one in self._decisions.values()] + [one.action for one in accepted]
            self._authors = labels.authors(db, actions)
        self._acceptances = {(key, one.category): one.action for one in accepted for key in one.keys}

    def of(self, keys: list[int]) -> list[list[Outcome]]:
        """One outcome for each document or, among tags that are not screened for, one for each of its tags."""
        found, asked = self._verdicts, self._state.snapshot.rows_of(keys)
        searched = asked.astype(found.rows.dtype)
        starts, ends = (found.rows.searchsorted(searched, side).tolist() for side in ("left", "right"))
        return [
            [self._outcome(key, row, at) for at in self._shown(range(start, end))]
            for key, row, start, end in zip(keys, asked.tolist(), starts, ends, strict=True)
        ]

    def _shown(self, entries: range) -> list[int]:
        if self._screened is None:
            return list(entries)
        return [next((at for at in entries if self._verdicts.best[at] == self._screened), entries[0])]

    def _outcome(self, key: int, row: int, at: int) -> Outcome:
        best, status, decision = (
            int(self._verdicts.best[at]),
            self._verdicts.status[at],
            self._decisions.get(row),
        )
        action = decision.action if decision and status == LABELED else None
        action = self._acceptances.get((key, best)) if status == ACCEPTED else action
        who = _MODEL if action is None else self._authors[action][0]
        return Outcome(
            self._state.name(best), STATUSES[status], who, self._tags.get(key, []), self._included(decision)
        )

    def _included(self, decision: Decision | None) -> bool | None:
        if decision is None:
            return None
        if self._screened in decision.members:
            return True
        return (
            False
            if self._screened in decision.rejected or (self._state.exclusive and decision.members)
            else None
        )


def _settled_tags(workspace: Workspace) -> dict[int, list[str]]:
    """The tags that each document has been given or filed under, by its key."""
    names, tags = workspace.ledger(TAGS).catalogue.names, defaultdict(list)
    if names:
        state = group_state(workspace, TAGS)
        found = verdicts.outcome(state).verdicts
        found = found.take(
            np.isin(found.status, (LABELED, ACCEPTED, FILED)) & np.isin(found.best, list(names))
        )
        for key, tag in zip(state.snapshot.keys[found.rows].tolist(), found.best.tolist(), strict=True):
            tags[key].append(names[tag])
    return dict(tags)
