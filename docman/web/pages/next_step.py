"""The one thing that is most worth doing next."""

from typing import NamedTuple

from docman import Collection, GroupStatus
from docman.display import counted
from docman.web.rendering import link


class NextStep(NamedTuple):
    title: str
    reason: str
    button: str
    address: str


def next_step(collection: Collection, status: GroupStatus) -> NextStep:
    counts, review = status.counts, link("/review", group=status.group)
    if pairs := collection.unsure_pairs():
        return NextStep(
            "Say which documents are the same",
            f"docman is unsure of {counted(len(pairs), 'pair')}, and moves no label until you have had a look.",
            "Compare them",
            "/pairs",
        )
    if not status.categories:
        return NextStep(
            "Name your categories",
            "docman sorts by their names at once, and learns from each answer that you give.",
            "Name categories",
            link("/start", group=status.group),
        )
    if conflicts := collection.conflicts(group=status.group):
        return NextStep(
            f"Settle {counted(len(conflicts), 'conflict')}",
            "People have given these documents different labels. They come first in the review.",
            "Review",
            review,
        )
    if status.missing:
        return NextStep(
            "Show docman a few examples",
            "One or two of each category will do. Then it sorts the rest, and asks only where it is unsure.",
            "Review",
            review,
        )
    checks = link("/checks", group=status.group)
    if status.open_checks:
        return NextStep(
            f"Answer {counted(status.open_checks, 'open check')}",
            "They were drawn at random, and count as wrong guesses until they are answered.",
            "Check the guesses",
            checks,
        )
    if status.answers_needed:
        return NextStep(
            "Check some of docman's guesses",
            f"If about {status.answers_needed:,} more are right, docman can start to file documents by itself.",
            "Check the guesses",
            checks,
        )
    if unsure := counts.suggested + counts.ambiguous:
        reason = f"docman is not yet sure of {counted(unsure, 'document')}. It asks about those that teach it most."
        return NextStep("Answer a few questions", reason, "Review", review)
    if counts.unrelated and status.kind == "exclusive":
        return NextStep(
            "Look at what is left",
            f"docman has found no category for {counted(counts.unrelated, 'document')}.",
            "See them by topic",
            link("/search", topics="on", left="on", group=status.group),
        )
    return NextStep("Everything is sorted", "New documents are sorted as you add them.", "Add files", "/add")
