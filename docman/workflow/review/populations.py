"""Which documents some evidence speaks for: those that it was drawn from, and others that are shown to be like them."""

import hashlib
from itertools import pairwise

import numpy as np

from docman.arrays import Integers, Mask
from docman.stats.likeness import Source
from docman.store import revisions
from docman.workflow.review import books
from docman.workflow.review.state import GroupState

_LEAST_COHORT = 8  # smaller additions are tested together with the next
_USUAL_COHORT = 300  # a larger addition is tested in parts, since it may hold one kind after another
_MOST_COHORTS = 40
_MOST_TESTED = 2000  # documents of all cohorts together
_LEAST_TESTED = 20  # of one


def covered(state: GroupState, source: Mask, others: Mask, number: int) -> Mask:
    """The `source` rows, and those of the `others` that resemble them. `number` tells a group's sources apart."""
    if not others.any():
        return source
    name, stamp = ("covered", state.ledger.group.id, number), _stamp(state, source, others)
    return state.workspace.memoize(
        name, stamp, lambda: source | _alike(state, sampled(state, source, number), others)
    )


def sampled(state: GroupState, source: Mask, number: int) -> Source:
    name, terms = ("source", state.ledger.group.id, number), state.snapshot.space.terms
    return state.workspace.memoize(name, _stamp(state, source), lambda: Source(terms, np.flatnonzero(source)))


def _stamp(state: GroupState, *masks: Mask) -> tuple[str, bytes]:
    return state.snapshot.stamp, hashlib.blake2b(np.packbits(masks).tobytes()).digest()


def _alike(state: GroupState, known: Source, others: Mask) -> Mask:
    terms, alike = state.snapshot.space.terms, np.zeros(len(others), bool)
    cohorts = _cohorts(state, np.flatnonzero(others))
    each = max(_LEAST_TESTED, _MOST_TESTED // len(cohorts))
    typicality = [known.typicality(terms[books.sample_of(cohort, each)]) for cohort in cohorts]
    for cohort, is_alike in zip(cohorts, known.alike(typicality), strict=True):
        alike[cohort] = is_alike
    return alike


def _cohorts(state: GroupState, rows: Integers) -> list[Integers]:
    """Ascending rows, split into those that arrived together."""
    with state.workspace.database.read() as db:
        ends_of_additions = revisions.slot_counts(db)
    ends = np.unique(np.searchsorted(state.snapshot.slots[rows], ends_of_additions)).tolist()
    bounds = [0]
    for end in ends:
        if end - bounds[-1] >= _LEAST_COHORT and end < len(rows):
            bounds.append(end)
    size = max(_USUAL_COHORT, len(rows) // _MOST_COHORTS)
    return [
        part
        for start, end in pairwise([*bounds, len(rows)])
        for part in np.array_split(rows[start:end], max(1, (end - start) // size))
    ]
