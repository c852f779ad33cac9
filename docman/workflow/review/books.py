"""What the review of a group has on record: its random draws, its first guesses and its answered questions."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from docman.arrays import Integers, stride
from docman.labels import draws
from docman.labels.draws import NO_CATEGORY, Recorded
from docman.store import offers
from docman.workflow.review.state import GroupState

DOUBT = "doubt"  # the reason of an offer for a second look
CHECK_REASONS = (offers.DRAWN, offers.DRAWN_IN_CATEGORY, "spot check")
_LATEST_ARRIVALS = 20_000  # records that are read; earlier ones would add nothing to the evidence


class Books(NamedTuple):
    answered: list[offers.Answered]
    questions: Recorded  # chosen for what they teach, so they forecast, but prove nothing
    arrivals: Recorded


def of(state: GroupState) -> Books:
    def read() -> Books:
        group = state.ledger.group.id
        with state.workspace.database.read() as db:
            answered = offers.answered(db, group)
            arrivals = offers.guesses(db, group, offers.ARRIVED, state.method, _LATEST_ARRIVALS)
        questions = [
            offers.Guess(one.key, one.best, one.margin, one.taught)
            for one in answered
            if one.reason == "between" and one.margin is not None and one.method == state.method
        ]
        judge = partial(draws.judged, snapshot=state.snapshot, ledger=state.ledger, decided=state.decided)
        return Books(answered, _with_a_guess(judge(questions)), judge(arrivals))

    return state.workspace.memoize(("review books", state.ledger.group.id), state.stamp, read)


def drawn(state: GroupState, reason: str = offers.DRAWN) -> Recorded:
    """The random draws, in order, with ranks in place of margins. Drawing changes no stamp, so each call reads."""
    with state.workspace.database.read() as db:
        guesses = offers.guesses(db, state.ledger.group.id, reason, state.method)
    return _with_a_guess(draws.judged(guesses, state.snapshot, state.ledger, state.decided))


def details(state: GroupState) -> dict[str, Any]:
    """What is recorded with each guess. Answers to checks teach little, so they are not counted."""
    checked = sum(one.reason in CHECK_REASONS for one in of(state).answered)
    return {offers.METHOD: state.method, offers.TAUGHT: max(1, len(state.ledger.decisions) - checked)}


def sample_of(rows: Integers, most: int = 3000) -> Integers:
    return rows[stride(len(rows), most)]


def _with_a_guess(recorded: Recorded) -> Recorded:
    return recorded.take(np.asarray(recorded.checks.category != NO_CATEGORY))
