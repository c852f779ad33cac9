"""What the model has to say, by document key and category id."""

from collections.abc import Iterable, Sequence

import numpy as np

from docman.store.labels import Ledger
from docman.workflow.review import queue, verdicts
from docman.workflow.review.queue import QueueEntry
from docman.workflow.review.state import NONE, group_state
from docman.workspace import Workspace


def filings(workspace: Workspace, ledger: Ledger) -> list[tuple[int, int]]:
    """An exact copy of a labelled document counts as filed, since it is never asked about."""
    return _guesses(workspace, ledger, (verdicts.FILED, verdicts.LABELED))


def doubts(workspace: Workspace, ledger: Ledger, written: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The filings that are no longer a clear winner. A thinner proof alone is no doubt."""
    statuses = (verdicts.LABELED, verdicts.ACCEPTED, verdicts.FILED, verdicts.SUGGESTED)
    clear = set(_guesses(workspace, ledger, statuses)) if written else set()
    return [filing for filing in written if filing not in clear]


def questions(workspace: Workspace, ledger: Ledger, among: Iterable[int], limit: int) -> list[QueueEntry]:
    return queue.questions(group_state(workspace, ledger.group.name), limit, among) if limit else []


def offer(workspace: Workspace, group: str, asked: Sequence[QueueEntry]) -> None:
    queue.offer(group_state(workspace, group), asked)


def _guesses(workspace: Workspace, ledger: Ledger, statuses: Sequence[int]) -> list[tuple[int, int]]:
    state = group_state(workspace, ledger.group.name)
    found = verdicts.outcome(state).verdicts
    found = found.take(np.isin(found.status, statuses) & (found.best != NONE))
    return list(zip(state.snapshot.keys[found.rows].tolist(), found.best.tolist(), strict=True))
