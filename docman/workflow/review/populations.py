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
_USUAL_COHORT = 200  # a larger addition is tested in parts, since it may hold one kind after another
_MOST_COHORTS = 40
_MOST_TESTED = 100  # documents of a cohort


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
    passed = []
    for cohort in _cohorts(state, np.flatnonzero(others)):
        typicality = known.typicality(terms[books.sample_of(cohort, _MOST_TESTED)])
        if known.resembles(typicality):
            passed.append((cohort, typicality))
    # A trickle of strangers shows in no one cohort, but in all together. The least typical ones then go.
    passed.sort(key=lambda pair: -float(pair[1].mean()))
    while passed and not known.resembles(np.concatenate([typicality for _, typicality in passed])):
        passed.pop()
    for cohort, _ in passed:
        alike[cohort] = True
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
