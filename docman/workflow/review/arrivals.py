"""Evidence from documents that were answered completely: a labelled archive, or each week's unfiled post.

They are judged as they arose, each from the earlier ones alone, so that a first-time sender counts as the
stranger that it was. Where docman saw a document before its label, it has its guess on record. For the rest
it learns again, in order of arrival.
"""

import hashlib
from typing import NamedTuple

import numpy as np

from docman.arrays import Integers, Mask
from docman.labels import asking
from docman.labels.draws import NO_CATEGORY, Recorded
from docman.labels.evidence import complete_stretches
from docman.polar.model import Guesses
from docman.polar.vectors import Labels
from docman.stats import validation
from docman.stats.precision import Checks
from docman.store import offers
from docman.workflow.review import books
from docman.workflow.review.state import GroupState, Problem

_MOST_RECORDED = 200  # documents that arrive at once; nobody answers all of more
_LEAST_LABELS = 30


class Arrivals(NamedTuple):
    checks: Checks
    answered: Mask  # for each row: it is labelled, and lies in a complete stretch
    passed_over: Mask  # for each row: it is a gap in one
    categories: list[int]  # those that the stretches were answered for


def unrecorded(state: GroupState) -> Integers:
    """The documents that arrived after the last one that was labelled or guessed at, if they are few."""
    snapshot = state.snapshot
    if not state.ledger.catalogue.names:
        return np.zeros(0, np.intp)
    seen = np.concatenate([snapshot.rows_of(state.ledger.decisions), books.of(state).arrivals.checks.row])
    first = int(seen.max(initial=-1)) + 1
    later = first + np.flatnonzero(state.distinct[first:])
    return later if len(later) <= _MOST_RECORDED else later[:0]


def record(
    state: GroupState, rows: Integers, categories: Integers, margins: list[float], filed: Mask
) -> None:
    """Put the first guesses for some rows on record. NO_CATEGORY stands for no clear guess."""
    keys, details = state.snapshot.keys[rows].tolist(), books.details(state)
    made = [
        offers.Offer(key, offers.ARRIVED, category or None, None, margin, details | {offers.FILED: is_filed})
        for key, category, margin, is_filed in zip(
            keys, categories.tolist(), margins, filed.tolist(), strict=True
        )
    ]
    asking.offer(state.workspace, state.snapshot, asking.Asker(state.ledger.group.id), made)


def gather(state: GroupState) -> Arrivals:
    recorded = books.of(state).arrivals
    recorded = recorded.take(recorded.checks.row >= 0)
    answered, passed_over = np.zeros((2, len(state.snapshot)), bool)
    parts, categories = [], []
    for problem in state.problems:
        if len(problem.labels) < _LEAST_LABELS:
            continue
        own = recorded.take(np.isin(recorded.checks.category, problem.ids))
        members, gaps = _stretches(state, problem, own)
        if not members.any():
            continue
        answered |= members
        passed_over |= gaps
        categories += problem.ids[:-1].tolist()
        without_record = members | gaps
        without_record[recorded.checks.row] = False
        parts.append(own.checks.take((members | gaps)[own.checks.row]))
        parts.append(_replayed(state, problem, members, without_record))
    return Arrivals(Checks.none().joined(*parts), answered, passed_over, categories)


def _stretches(state: GroupState, problem: Problem, recorded: Recorded) -> tuple[Mask, Mask]:
    """The answered rows that lie in complete stretches, and the gaps among them. Rows are in order of arrival."""
    answered = np.zeros(len(state.snapshot), bool)
    answered[problem.known.rows[problem.known.classes >= 0]] = True
    answered[problem.declined] = True
    answered[recorded.checks.row[recorded.answered]] = True
    # What docman filed on arrival was not put to the person, so the post is complete without it.
    unfiled = state.distinct.copy()
    unfiled[recorded.checks.row[recorded.filed]] = False
    inside = np.zeros(len(answered), bool)
    for due in (unfiled, state.distinct):
        inside[due] |= complete_stretches(answered[due])
        inside[~unfiled & ~answered] = False
    return inside & answered, inside & ~answered


def _replayed(state: GroupState, problem: Problem, members: Mask, wanted: Mask) -> Checks:
    """Checks for the `wanted` rows of the stretches, which have no guess on record."""
    labels = problem.known[members[problem.known.rows]]
    labels = labels[np.argsort(labels.rows)]
    digest = hashlib.blake2b(labels.rows.tobytes() + labels.allowed.tobytes() + wanted.tobytes()).digest()
    checks = state.workspace.memoize(
        ("replay", *state.key_of(problem)),
        (state.snapshot.stamp, digest, problem.ids.tobytes()),
        lambda: _forward_checks(state, problem, labels, wanted),
    )
    return checks.joined(_gap_checks(state, problem, np.flatnonzero(wanted & ~members), checks))


def _forward_checks(state: GroupState, problem: Problem, labels: Labels, wanted: Mask) -> Checks:
    if validation.is_sorted_by_class(labels.classes + 1):  # then this is not the order in which they arose
        labels = labels[np.random.default_rng(0).permutation(len(labels))]
    # The model of each fold may look at any document, as long as it is not told the label.
    sample = state.vectors[books.sample_of(np.flatnonzero(state.distinct))]
    parts = []
    for fold, guesses, taught in validation.as_they_arose(
        state.vectors, labels, wanted[labels.rows], sample, state.learn(problem)
    ):
        held_out = labels[fold]
        right = held_out.classes == guesses.best
        wrong = ~held_out.allowed[np.arange(len(fold)), guesses.best]
        parts.append(_clear_checks(problem, held_out.rows, guesses, right, wrong, taught))
    return Checks.none().joined(*parts)


def _gap_checks(state: GroupState, problem: Problem, gaps: Integers, replayed: Checks) -> Checks:
    """The gaps among the replayed documents, as open checks with the guess that they have now."""
    gaps = gaps[gaps >= replayed.row.min(initial=len(state.snapshot))]
    if not len(gaps):
        return Checks.none()
    unknown = np.zeros(len(gaps), bool)
    return _clear_checks(
        problem, gaps, state.guess(problem, gaps), unknown, unknown, int(replayed.taught.max())
    )


def _clear_checks(
    problem: Problem, rows: Integers, guesses: Guesses, right: Mask, wrong: Mask, taught: int
) -> Checks:
    categories = np.where(guesses.clear(problem.none), problem.ids[guesses.best], NO_CATEGORY)
    checks = Checks(rows, categories, guesses.margin, right, wrong, np.full(len(rows), taught))
    return checks.take(categories != NO_CATEGORY)
