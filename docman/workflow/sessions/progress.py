"""What a session has read, what remains, and whether it may stop."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from docman.errors import InputError
from docman.polar import stopping
from docman.polar.arrays import Integers, Mask
from docman.store import documents, sessions
from docman.types.sessions import Answer, OfferReason, SessionStatus
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.offering import DRY_AFTER
from docman.workflow.sessions.standing import Standing, standing

CATCHING_UP = 10  # ranked reads that must follow an addition, so that its members can come up


class Reading(NamedTuple):
    """The documents read, in the order of their first answers: a changed answer keeps its place."""

    rows: Integers
    relevant: Mask
    reasons: list[OfferReason]
    slots: Integers  # how many the collection had given out when each was offered

    def offered_as(self, reason: OfferReason) -> Mask:
        return np.array([one == reason for one in self.reasons], bool)


def reading(now: Standing) -> Reading:
    category = now.session.category
    merged = [id for id, survivor in now.catalogue.survivors.items() if survivor == category]
    with now.session.workspace.database.read() as db:
        answered = sessions.answered(db, category, merged)
    undone_meanwhile = sessions.Offered(0, "picked", 0)
    offered = [answered.get(key, undone_meanwhile) for key in now.snapshot.keys[now.read].tolist()]
    order = np.argsort([one.label for one in offered], kind="stable")
    slots = np.array([one.slots for one in offered], np.intp)
    return Reading(now.read[order], now.relevant[order], [offered[at].reason for at in order], slots[order])


def answers(session: Handle) -> list[Answer]:
    now = standing(session)
    read = reading(now)
    keys = now.snapshot.keys[read.rows].tolist()
    with session.workspace.database.read() as db:
        stored, notes = documents.by_keys(db, keys), sessions.notes_of(db, session.category)
    return [
        Answer(stored[key].id, stored[key].title, relevant, reason, notes.get(key, ""))
        for key, relevant, reason in zip(keys, read.relevant.tolist(), read.reasons, strict=True)
    ]


def checked_share(value: float | None, default: float, name: str) -> float:
    if value is not None and not 0 < value < 1:
        raise InputError(f"The {name} is {value}, but must lie between 0 and 1, such as 0.95.")
    return default if value is None else value


def status(session: Handle, recall: float | None = None, confidence: float | None = None) -> SessionStatus:
    settings = session.workspace.config.session
    target = checked_share(recall, settings.recall, "recall target")
    confidence = checked_share(confidence, settings.confidence, "confidence")
    now = standing(session)
    read, slots = reading(now), now.snapshot.slots
    ranked = read.offered_as("ranked")
    found = len(np.unique(now.snapshot.original[now.members]))
    allowed = math.floor(found / target - found + 1e-9)

    # The draws say nothing of documents that they passed over, or that came too late for them.
    horizon = read.slots[ranked][-CATCHING_UP:].min(initial=now.snapshot.revision.slots)
    late = int(np.count_nonzero(now.offerable & (slots >= horizon)))
    covered, skipped = int(np.count_nonzero(now.offerable)) - late, len(now.skipped)
    outlook = stopping.outlook(read.relevant[ranked], covered, allowed, confidence)
    most, proven = (bound + late + skipped for bound in (outlook.most_remaining, outlook.proven_remaining))
    unread = covered + late + skipped
    can_stop = most <= allowed and (found > 0 or not unread)
    more = 0 if can_stop else min(unread, max(1, outlook.more_reads + skipped + min(late, CATCHING_UP)))

    with session.workspace.database.read() as db:
        ended = sessions.ended_at(db, session.category)
    without_advice = SessionStatus(
        name=now.name,
        group=session.group,
        found=found,
        read=len(np.unique(now.snapshot.original[now.read])),
        unread=unread,
        skipped=skipped,
        accepted=len(now.accepted),
        remaining=outlook.remaining,
        most_remaining=most,
        recall=found / (found + most) if most else 1.0,
        proven_recall=found / (found + proven) if proven else 1.0,
        target=target,
        confidence=confidence,
        can_stop=can_stop,
        more_reads=more,
        since_last_find=now.since_last_find,
        dry=now.since_last_find >= DRY_AFTER,
        finished=ended is not None,
        added_since=0 if ended is None else int(np.count_nonzero(now.unread & (slots >= ended))),
        advice="",
    )
    return replace(without_advice, advice=_advice(without_advice, late))


def _advice(status: SessionStatus, late: int) -> str:
    claim = f"at least {percent(status.recall)} of the category is found, with {percent(status.confidence)} confidence"
    if status.finished and status.added_since:
        return "Finished, but documents have been added since. Reading on starts with the likeliest of them."
    if status.finished and status.accepted:
        return "Finished at a border."
    if not status.unread:
        return "Nothing is left to read."
    if status.can_stop:
        return f"{'Finished' if status.finished else 'You can stop'}: {claim}."
    if not status.found:
        return "Nothing is found yet. A search for words that members would have is the quickest start."
    if (
        status.skipped
        and status.found / (status.found + status.most_remaining - status.skipped) >= status.target
    ):
        return "Only the skipped documents stand in the way of stopping. Answer them."
    if late:
        return "Documents have been added. Read on, so that the members among them can come up."
    more = f"About {status.more_reads:,} more to read for {percent(status.target)} recall."
    return f"{more} So far, {claim}." if status.recall >= 0.01 else more


def percent(share: float) -> str:
    """Rounded down, so that no claim is overstated."""
    return (
        f"{math.floor(share * 1000 + 1e-6) / 10:g}%" if share > 0.99 else f"{math.floor(share * 100 + 1e-6)}%"
    )
