"""What a session has read, what remains, and whether it may stop."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from docman.arrays import Integers, Mask
from docman.errors import InputError
from docman.stats import stopping
from docman.store import documents, sessions
from docman.types.sessions import Answer, OfferReason, SessionStatus
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.offering import DRY_AFTER
from docman.workflow.sessions.state import SessionState, session_state

CATCHING_UP = 10  # ranked reads that must follow an addition, so that its members can come up
TOO_MANY_TO_READ = 200


class Reading(NamedTuple):
    """The documents read, in the order of their first answers: a changed answer keeps its place."""

    rows: Integers
    relevant: Mask
    reasons: list[OfferReason]
    slots: Integers  # how many the collection had given out when each was offered

    def offered_as(self, reason: OfferReason) -> Mask:
        return np.array([one == reason for one in self.reasons], bool)

    def without_copies(self, original: Integers) -> "Reading":
        """Of exact copies that were answered one by one, only the first."""
        kept = np.sort(np.unique(original[self.rows], return_index=True)[1])
        return Reading(
            self.rows[kept], self.relevant[kept], [self.reasons[at] for at in kept], self.slots[kept]
        )


def reading(state: SessionState) -> Reading:
    category = state.session.category
    merged = [id for id, survivor in state.catalogue.survivors.items() if survivor == category]
    with state.session.workspace.database.read() as db:
        answered = sessions.answered(db, category, merged)
    undone_meanwhile = sessions.Offered(0, "picked", 0)
    offered = [answered.get(key, undone_meanwhile) for key in state.snapshot.keys[state.read].tolist()]
    order = np.argsort([one.label for one in offered], kind="stable")
    slots = np.array([one.slots for one in offered], np.intp)
    return Reading(
        state.read[order], state.relevant[order], [offered[at].reason for at in order], slots[order]
    )


def answers(session: Handle) -> list[Answer]:
    state = session_state(session)
    read = reading(state)
    keys = state.snapshot.keys[read.rows].tolist()
    with session.workspace.database.read() as db:
        stored, notes = documents.by_keys(db, keys), sessions.notes_of(db, session.category)
    return [
        Answer(stored[key].id, stored[key].title, relevant, reason, notes.get(key, ""))
        for key, relevant, reason in zip(keys, read.relevant.tolist(), read.reasons, strict=True)
    ]


def _checked_share(value: float | None, default: float, name: str) -> float:
    if value is not None and not 0 < value < 1:
        raise InputError(f"The {name} is {value}, but must lie between 0 and 1, such as 0.95.")
    return default if value is None else value


def status(session: Handle, recall: float | None = None, confidence: float | None = None) -> SessionStatus:
    settings = session.workspace.config.session
    target = _checked_share(recall, settings.recall, "recall target")
    confidence = _checked_share(confidence, settings.confidence, "confidence")
    state = session_state(session)
    read, slots = reading(state).without_copies(state.snapshot.original), state.snapshot.slots
    drawn, found = read.offered_as("ranked"), int(read.relevant.sum())

    # The draws say nothing of documents that they passed over, or that came too late for them.
    horizon = read.slots[drawn][-CATCHING_UP:].min(initial=state.snapshot.revision.slots)
    late, skipped = int(np.count_nonzero(state.offerable & (slots >= horizon))), len(state.skipped)
    unread = int(np.count_nonzero(state.unread))
    outlook = stopping.outlook(read.relevant, drawn, unread - late - skipped, target, confidence)
    most, proven = (bound + late + skipped for bound in (outlook.most_remaining, outlook.proven_remaining))
    allowed = stopping.may_miss(found, target)
    can_stop = most <= allowed and (found > 0 or not unread)
    more = outlook.more_reads
    if can_stop or more is not None:
        more = 0 if can_stop else min(unread, max(1, (more or 0) + skipped + min(late, CATCHING_UP)))

    with session.workspace.database.read() as db:
        ended = sessions.ended_at(db, session.category)
    without_advice = SessionStatus(
        name=state.name,
        group=session.group,
        found=found,
        read=len(read.rows),
        unread=unread,
        skipped=skipped,
        accepted=len(state.accepted),
        remaining=outlook.remaining,
        most_remaining=most,
        recall=found / (found + most) if most else 1.0,
        proven_recall=found / (found + proven) if proven else 1.0,
        target=target,
        confidence=confidence,
        can_stop=can_stop,
        more_reads=more,
        only_skipped_left=most - skipped <= allowed < most,
        since_last_find=state.since_last_find,
        dry=state.since_last_find >= DRY_AFTER,
        finished=ended is not None,
        added_since=0 if ended is None else int(np.count_nonzero(state.unread & (slots >= ended))),
        advice="",
    )
    return replace(without_advice, advice=_advice(without_advice, late))


def _advice(status: SessionStatus, late: int) -> str:
    claim = f"at least {percent(status.recall)} is found, with {percent(status.confidence)} confidence"
    if status.added_since:
        return "Finished, but documents have been added since. Reading on starts with the likeliest."
    if status.finished and status.accepted:
        return "Finished at a border."
    if not status.unread:
        return "Nothing is left to read."
    if status.finished or status.can_stop:
        return f"{'Finished' if status.finished else 'You can stop'}: {claim}."
    if not status.found:
        return "Nothing is found yet. A search for words that members would have is the quickest start."
    if status.only_skipped_left:
        return "Only the skipped documents stand in the way of stopping. Answer them."
    if late:
        return "Documents have been added. Read on, so that the members among them can come up."
    if status.more_reads is None:
        return "It is too early to say how many remain."
    if status.remaining is not None and status.remaining > max(TOO_MANY_TO_READ, status.found):
        return "Finds have not begun to thin out. If there are too many to read, draw the border."
    more = f"About {status.more_reads:,} more to read for {percent(status.target)} recall."
    return f"{more} So far {claim}." if status.recall >= 0.01 else more


def percent(share: float) -> str:
    """Rounded down, so that no claim is overstated."""
    steps = 1000 if share > 0.99 else 100
    return f"{100 * math.floor(share * steps + 1e-6) / steps:g}%"
