"""Draw the documents to check for a plan, and keep earlier draws in line until they are answered."""

from typing import NamedTuple

import numpy as np

from docman.arrays import Floats, Mask
from docman.labels.draws import Recorded
from docman.stats import precision
from docman.stats.precision import Checks
from docman.workflow.review import books, evidence
from docman.workflow.review.evidence import NO_GUESSES, Pile
from docman.workflow.review.plans import Plan
from docman.workflow.review.state import GroupState


class Due(NamedTuple):
    """Checks to ask, in order: those drawn earlier, then new draws, which are not on record yet."""

    earlier: Pile
    new: Pile
    ranks: Floats  # of the new draws, for the record
    # Earlier draws that are out of reach, such as questions in a host. They keep their places.
    elsewhere: int = 0


def due(state: GroupState, plan: Plan | None, count: int, askable: Mask) -> Due:
    """Up to `count` checks. Earlier draws stay until they are answered, so asking again cannot get past one."""
    drawn = books.drawn(state)
    pile, margins = (
        (plan.population.pile, plan.population.margins) if plan else (NO_GUESSES, NO_GUESSES.margin)
    )
    pending = waiting(drawn, margins)
    earlier = open_checks(state, drawn).joined(pending).each_once()
    is_on_its_way = ~np.isin(earlier.row, state.skipped)
    room = count - int(np.count_nonzero(is_on_its_way))
    elsewhere = int(np.count_nonzero(is_on_its_way & ~askable[earlier.row]))
    new = NO_GUESSES
    if plan:
        pile = shuffled(pile, drawn)
        pile = pile.take(
            (pile.margin >= plan.threshold) & askable[pile.row] & ~np.isin(pile.row, earlier.row)
        )
        checked = np.concatenate([plan.checked, pending.margin[pending.margin >= plan.threshold]])
        new = draw(pile, margins[margins >= plan.threshold], checked, room)
    return Due(
        earlier.take(askable[earlier.row]).take(slice(count)),
        new,
        precision.rank(new.margin, margins),
        elsewhere,
    )


def shuffled(pile: Pile, drawn: Recorded) -> Pile:
    """In a random order that lasts until a draw is answered, so that two lists or two programs draw the same."""
    return pile.take(np.random.default_rng(np.count_nonzero(drawn.answered)).permutation(len(pile.row)))


def draw(pile: Pile, margins: Floats, checked: Floats, count: int) -> Pile:
    """The first of a shuffled pile, each from the stratum of `margins` that has the fewest checks for its size."""
    if count <= 0 or not len(pile.row):
        return NO_GUESSES
    pile = pile.each_once()
    strata = np.searchsorted(precision.stratum_edges(margins), pile.margin, side="right")
    counts = precision.stratum_counts(checked, margins)
    # Sainte-Laguë's order: a stratum's k-th check comes at (k + ½) over its share.
    turns = np.zeros(len(strata))
    for stratum, share in enumerate(precision.stratum_shares(margins).tolist()):
        own = np.flatnonzero(strata == stratum)
        turns[own] = (counts[stratum] + np.arange(len(own)) + 0.5) / max(share, 1e-9)
    return pile.take(np.argsort(turns, kind="stable")[:count])


def open_checks(state: GroupState, drawn: Recorded) -> Pile:
    """The checks that count against the claim until they are answered."""
    checks = Checks.none().joined(*(population.checks for population in evidence.gather(state)))
    checks = checks.take(~checks.right & ~checks.wrong & (checks.row >= 0))
    # One that was right, and is open again because the model has changed, needs no second answer.
    checks = checks.take(~np.isin(checks.row, drawn.checks.row[drawn.checks.right]))
    return Pile(checks.row, checks.category, checks.margin)


def waiting(drawn: Recorded, margins: Floats) -> Pile:
    """The draws that are still to be answered, in order, placed among the `margins` that they were drawn from."""
    checks = drawn.checks.take(~drawn.answered & (drawn.checks.row >= 0))
    return Pile(checks.row, checks.category, precision.at_rank(checks.margin, margins))
