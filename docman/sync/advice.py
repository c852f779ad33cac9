"""What the model has to say, by document key and category id."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence

import numpy as np

from docman.errors import NotEnoughLabelsError
from docman.store.labels import Ledger
from docman.workflow.review import books, queue, reasons, verdicts
from docman.workflow.review.queue import QueueEntry
from docman.workflow.review.state import NONE, GroupState, group_state
from docman.workspace import Workspace

_ENOUGH_ANSWERS = 30  # from here on, the model's "no" is taken at its word
_CLEAR_MARGIN = 0.3
_REASONS_GIVEN = 2


def filings(workspace: Workspace, ledger: Ledger) -> list[tuple[int, int]]:
    """An exact copy of a labelled document counts as filed, since it is never asked about."""
    return _guesses(workspace, ledger, (verdicts.FILED, verdicts.LABELED))


def suggestions(workspace: Workspace, ledger: Ledger, among: Iterable[int]) -> list[tuple[int, int]]:
    """The best guesses about some documents, even close ones. A stranger gets none."""
    wanted = set(among)
    found = _guesses(workspace, ledger, (verdicts.SUGGESTED, verdicts.AMBIGUOUS))
    return [guess for guess in found if guess[0] in wanted]


def well_known(ledger: Ledger) -> set[int]:
    """The categories of which the model has seen an example, and enough else to be believed when it says no."""
    decisions = ledger.decisions.values()
    with_members = {id for decision in decisions for id in decision.members}
    if ledger.group.exclusive:
        return with_members if len(decisions) >= _ENOUGH_ANSWERS else set()
    answers = Counter(id for decision in decisions for id in decision.rejected)
    return {id for id in with_members if answers[id] >= _ENOUGH_ANSWERS}


def strangers(workspace: Workspace, ledger: Ledger) -> set[int]:
    """The documents that are unlike every category, such as those from a first-time sender."""
    state = group_state(workspace, ledger.group.name)
    found = verdicts.outcome(state).verdicts
    return set(state.snapshot.keys[found.rows[found.new]].tolist())


def why(workspace: Workspace, ledger: Ledger, key: int, category: int) -> str:
    """What speaks for a category, as a sentence; empty if the model has nothing to say."""
    name = ledger.catalogue.names[category]
    try:
        explained = reasons.explain(workspace, workspace.ids([key])[0], name, None, ledger.group.name)
    except NotEnoughLabelsError:
        return ""
    said = [view.reason for view in explained.views if view.lead > 0][:_REASONS_GIVEN]
    sentences = [f"It {', and '.join(said)}."] if said else []
    if explained.rival and explained.score < _CLEAR_MARGIN:
        sentences.append(f"It could also be {explained.rival}.")
    return " ".join(sentences)


def doubts(workspace: Workspace, ledger: Ledger, written: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The filings that are no longer a clear winner. A thinner proof alone is no doubt."""
    statuses = (verdicts.LABELED, verdicts.ACCEPTED, verdicts.FILED, verdicts.SUGGESTED)
    clear = set(_guesses(workspace, ledger, statuses)) if written else set()
    return [filing for filing in written if filing not in clear]


def questions(
    workspace: Workspace, ledger: Ledger, among: Iterable[int], limit: int, without: Container[int]
) -> list[QueueEntry]:
    """The head of the queue, without the questions that are not worth a review tag.

    Among a few new documents the queue would list every one. But a tag costs attention, and can rename a file.
    """
    state, among = group_state(workspace, ledger.group.name), set(among)
    head = queue.questions(state, limit, among, without) if limit else []
    if not head or not ledger.decisions:
        return head
    filed = set(filings(workspace, ledger))
    # Filings are checked too, but no more of them than one in so many.
    checks_left = len(filed) // workspace.config.review.spot_check_every - books.drawn(state).checks.size
    checks = []
    for question in head:
        if question.reason == "spot check":
            is_new_check_of_a_filing = (
                question.key,
                question.best,
            ) in filed and question.drawn_at is not None
            checks_left -= is_new_check_of_a_filing
            if checks_left >= 0 or not is_new_check_of_a_filing:
                checks.append(question)
    if state.exclusive and filed:  # asked again, or filed documents would crowd the others out
        head = queue.questions(state, limit, among - {key for key, _ in filed})
    checked = {question.key for question in checks}
    others = [
        question
        for question in head
        if question.reason != "spot check" and question.key not in checked
        if (question.key, question.best) not in filed and not _is_clear_no(state, question)
    ]
    return [*checks, *others][:limit]


def _is_clear_no(state: GroupState, question: QueueEntry) -> bool:
    if question.best is not None or question.margin < _CLEAR_MARGIN:
        return False
    problem = state.problems[0] if state.exclusive else state.problem_of(question.candidates[0])
    answers = len(problem.labels) if state.exclusive else int(problem.labels.sizes[problem.none])
    return answers >= _ENOUGH_ANSWERS


def offer(workspace: Workspace, group: str, asked: Sequence[QueueEntry]) -> None:
    queue.offer(group_state(workspace, group), asked)


def _guesses(workspace: Workspace, ledger: Ledger, statuses: Sequence[int]) -> list[tuple[int, int]]:
    state = group_state(workspace, ledger.group.name)
    found = verdicts.outcome(state).verdicts
    found = found.take(np.isin(found.status, statuses) & (found.best != NONE))
    return list(zip(state.snapshot.keys[found.rows].tolist(), found.best.tolist(), strict=True))
