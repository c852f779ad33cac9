"""The guesses that docman put on record before their answers, and how they turned out."""

from typing import NamedTuple

import numpy as np

from docman.arrays import Integers, Mask
from docman.labels.decisions import Decided
from docman.labels.evidence import reached
from docman.space.snapshot import Snapshot
from docman.stats.precision import Checks
from docman.store.labels import Decision, Ledger
from docman.store.offers import Guess

NO_CATEGORY = 0  # no category has this id


class Recorded(NamedTuple):
    """Recorded guesses in the order made, each with what is known of it now."""

    checks: Checks
    slots: Integers  # how many the collection had given out at the time
    label: Integers  # the id of the label that answered it, or 0
    filed: Mask

    def take(self, chosen: Integers | Mask) -> "Recorded":
        return Recorded(self.checks.take(chosen), self.slots[chosen], self.label[chosen], self.filed[chosen])

    @property
    def answered(self) -> Mask:
        return self.checks.right | self.checks.wrong

    def counting(self, skipped_rows: Integers) -> Mask:
        """Which of these, if they are random draws, are evidence."""
        return reached(self.answered, np.isin(self.checks.row, skipped_rows))


def judged(guesses: list[Guess], snapshot: Snapshot, ledger: Ledger, decided: Decided) -> Recorded:
    """Compare guesses with the labels that stand. Of repeated guesses only the first is kept.

    A guess of a category that has been deleted counts as no guess.
    """
    survivors = ledger.catalogue.survivors
    first: dict[tuple[int, int], Guess] = {}
    for guess in guesses:
        first.setdefault((guess.key, survivors.get(guess.category or NO_CATEGORY, NO_CATEGORY)), guess)
    rows = snapshot.rows_of(key for key, _ in first)
    table = []
    for ((key, category), guess), row in zip(first.items(), rows.tolist(), strict=True):
        decision = ledger.decisions.get(key) or decided.shared.get(row)
        right, wrong = _outcome(decision, category, exclusive=ledger.group.exclusive)
        label = decision.label_id if decision and (right or wrong) else 0
        table.append((category, right, wrong, guess.taught, guess.slots, label, guess.filed))
    categories, rights, wrongs, taught, slots, labels, filed = np.array(table, np.intp).reshape(-1, 7).T
    margins = np.array([guess.margin for guess in first.values()], np.float32)
    return Recorded(
        Checks(rows, categories, margins, rights > 0, wrongs > 0, taught), slots, labels, filed > 0
    )


def _outcome(decision: Decision | None, category: int, *, exclusive: bool) -> tuple[bool, bool]:
    """Whether a guess is known to be right, and whether it is known to be wrong."""
    if decision is None:
        return False, False
    if category in decision.members:
        return True, False
    return False, category in decision.rejected or (exclusive and bool(decision.members))
