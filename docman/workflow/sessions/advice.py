"""A session's status in one sentence: where it stands, and what each level of certainty would still cost."""

from typing import NamedTuple

from docman.arrays import Mask
from docman.display import counted, interval, percent
from docman.types.sessions import Border, SessionStatus

LATEST_ANSWERS = 20  # while half of these are finds, a forecast would be a guess
MANY_FINDS = 30  # from here on, the border is worth a mention


class Circumstances(NamedTuple):
    skipped_are_due: bool
    newcomers: int  # if they are enough to matter
    latest_answers: Mask


def advice(status: SessionStatus, circumstances: Circumstances) -> str:
    if status.added_since and not status.can_stop:
        added = counted(status.added_since, "unread document has", "unread documents have")
        return f"Finished, but {added} been added since, and reading on starts with the likeliest."
    if status.border and ended_at_border(status):
        return _at_border(status.border)
    if not status.unread:
        return "Nothing is left to read."
    if status.can_stop:
        return f"{'Finished' if status.finished else 'You can stop'}: {_shown(status)}."
    if status.finished:
        return _finished_unproven(status)
    return _reading_on(status, circumstances)


def ended_at_border(status: SessionStatus) -> bool:
    """Whether the result rests on what was accepted. Documents accepted before a thorough reading do not make it so."""
    if not status.finished or status.border is None:
        return False
    return status.border.sampled > 0 or not status.likely_done


def _reading_on(status: SessionStatus, circumstances: Circumstances) -> str:
    if not status.found:
        return "Nothing is found yet. A search for words that members would have is the quickest start."
    if status.only_skipped_left:
        return "Only the skipped documents stand in the way of stopping, so answer them."
    if circumstances.skipped_are_due:
        skipped = counted(status.skipped, "document")
        return f"Answer the {skipped} that you skipped or passed over: until then, each counts as a missing member."
    target = f"{percent(status.target)} recall with {percent(status.confidence)} confidence"
    if status.likely_done and status.more_reads:
        return (
            f"Probably done, as finds have dried up; to show {target}, read about {status.more_reads:,} more."
        )
    if circumstances.newcomers:
        return f"Read on: {circumstances.newcomers:,} documents are new to the session, and their likeliest come first."
    if status.more_reads is None or status.more_reads_likely is None:
        return "Read on: it is too early to say how many remain."
    if circumstances.latest_answers.mean() >= 0.5 and circumstances.latest_answers[-3:].any():
        or_border = ", or draw the border if they are too many to read" if status.found >= MANY_FINDS else ""
        return f"Finds are still coming fast, so read on{or_border}."
    if status.more_reads_likely >= status.more_reads:
        return f"Read on: about {status.more_reads:,} more to show {target}."
    return (
        f"Read on: about {status.more_reads_likely:,} more to be probably done, "
        f"or {status.more_reads:,} to show {target}."
    )


def _finished_unproven(status: SessionStatus) -> str:
    if status.likely_done:
        target = f"{percent(status.target)} recall is not shown with {percent(status.confidence)} confidence"
        return f"Finished as probably done: finds had dried up, though {target}."
    if status.skipped:
        return f"Finished with {counted(status.skipped, 'skipped document')}, so members may be missing."
    return "Finished before the finds had dried up, so members may well be missing."


def _at_border(border: Border) -> str:
    if not border.sampled:
        return f"Finished at a border, with {counted(border.cut, 'document')} accepted and no sample to judge them by."
    return (
        f"Finished at a border: about {interval(border.precision)} of the {border.cut:,} accepted belong, "
        f"and about {interval(border.recall)} of the category is found or accepted."
    )


def _shown(status: SessionStatus) -> str:
    found = "found or accepted" if status.accepted else "found"
    return f"at least {percent(status.recall)} is {found}, with {percent(status.confidence)} confidence"
