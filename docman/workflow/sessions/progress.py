"""How far a session has come, and whether it may stop."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from docman.errors import InputError
from docman.stats import stopping
from docman.stats.stopping import Outlook
from docman.store import sessions
from docman.types.sessions import SessionStatus
from docman.workflow.sessions import advice, border, draws
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.offering import DRY_AFTER
from docman.workflow.sessions.state import SessionState, session_state

# `remaining` is given once the bound is below this share of the finds. Earlier, it could be far too low.
SETTLED = 0.5


class _Claim(NamedTuple):
    """What one reading of the draws supports."""

    outlook: Outlook  # for the documents that the draws cover
    if_no_members: Outlook  # the same, if no draw that lacks an answer is a member
    uncovered: int  # newcomers, each of which counts as a missing member
    owed: int  # the reads that would cover them

    @property
    def most(self) -> int:
        return self.outlook.most_remaining + self.uncovered


class _Progress(NamedTuple):
    status: SessionStatus
    skipped_are_due: bool


def status(session: Handle, recall: float | None = None, confidence: float | None = None) -> SessionStatus:
    return _progress(session, recall, confidence).status


def skipped_are_due(session: Handle, recall: float | None, confidence: float | None) -> bool:
    """Whether answering the skipped documents is now worth more than reading on."""
    state = session_state(session)
    if not len(state.skipped):
        return False
    # This comes before each question, so the full measure waits until the end is near.
    claims = _claims(state, *_levels(session, recall, confidence))
    is_near_end = any(claim.if_no_members.is_dry for claim in claims)
    return is_near_end and _progress(session, recall, confidence).skipped_are_due


def _progress(session: Handle, recall: float | None, confidence: float | None) -> _Progress:
    target, level = _levels(session, recall, confidence)
    state = session_state(session)
    return session.workspace.memoize(
        ("progress", session.category), (state, target, level), lambda: _measure(state, target, level)
    )


def _levels(session: Handle, recall: float | None, confidence: float | None) -> tuple[float, float]:
    settings = session.workspace.config.session
    return (
        _checked_share(recall, settings.recall, "recall target"),
        _checked_share(confidence, settings.confidence, "confidence"),
    )


def _checked_share(value: float | None, default: float, name: str) -> float:
    if value is not None and not 0 < value < 1:
        raise InputError(f"The {name} is {value}, but must lie between 0 and 1, such as 0.95.")
    return default if value is None else value


def _measure(state: SessionState, target: float, confidence: float) -> _Progress:
    drawn = draws.draws_of(state)
    found, unread = state.found, int(np.count_nonzero(state.unread))
    skipped = len(state.skipped) + len(drawn.passed_over)
    allowed = stopping.may_miss(found, target)
    claims = _claims(state, target, confidence)
    best = min(claims, key=lambda claim: claim.most)
    most = best.most + skipped
    proven = min(claim.outlook.proven_remaining + claim.uncovered for claim in claims) + skipped
    recall = found / (found + most) if most else 1.0

    # An estimate leaves half of the allowance to the members that are simply not found yet.
    dry_claims = [claim for claim in claims if claim.outlook.is_dry]
    has_dried_up = found > 0 and any(claim.uncovered + skipped <= allowed / 2 for claim in dry_claims)
    is_settled = has_dried_up or most <= SETTLED * found
    remaining = best.outlook.remaining if is_settled else None
    if remaining is not None:
        remaining += skipped

    with state.session.workspace.database.read() as db:
        ended = sessions.ended_at(db, state.session.category)
    added_since = np.flatnonzero(
        state.unread & (state.snapshot.slots >= (np.inf if ended is None else ended))
    )
    accepted_border, missed = border.accepted_border(state, added_since, confidence) or (None, None)
    if accepted_border and missed and accepted_border.sampled:
        most = min(most, math.ceil(missed.high) + len(added_since))
        remaining = min(most, round(missed.value)) if remaining is None else min(most, remaining)
        in_category = found + accepted_border.precision.low * accepted_border.cut
        with_added = in_category / max(1, in_category + len(added_since))
        recall = max(recall, accepted_border.recall.low * with_added)

    can_stop = not unread or (found > 0 and (most <= allowed or recall >= target))
    likely_done = can_stop or has_dried_up
    only_skipped_left, skipped_are_due = False, False
    if skipped and found and not can_stop:
        only_skipped_left = max(best.most, best.if_no_members.most_remaining + best.uncovered) <= allowed
        is_dry_without = best.if_no_members.is_dry and not likely_done
        skipped_are_due = only_skipped_left or is_dry_without

    def reads_until(forecasts: list[int | None]) -> int | None:
        totals = [
            more + claim.owed for more, claim in zip(forecasts, claims, strict=True) if more is not None
        ]
        return min(unread, max(1, min(totals) + skipped)) if totals else None

    unadvised = SessionStatus(
        name=state.name,
        group=state.session.group,
        found=found,
        read=len(state.distinct_answers[0]),
        unread=unread,
        skipped=skipped,
        accepted=len(state.accepted),
        remaining=remaining,
        most_remaining=most,
        recall=recall,
        proven_recall=found / (found + proven) if proven else 1.0,
        target=target,
        confidence=confidence,
        can_stop=can_stop,
        more_reads=0 if can_stop else reads_until([claim.outlook.more_reads for claim in claims]),
        only_skipped_left=only_skipped_left,
        since_last_find=state.since_last_find,
        dry=state.since_last_find >= DRY_AFTER,
        finished=ended is not None,
        added_since=len(added_since),
        advice="",
        likely_done=likely_done,
        more_reads_likely=0
        if likely_done
        else reads_until([one.outlook.more_reads_to_dry for one in claims]),
        within=state.scope.query,
        border=accepted_border,
    )
    circumstances = advice.Circumstances(
        skipped_are_due=skipped_are_due or len(drawn.passed_over) > max(1, allowed),
        newcomers=len(drawn.newcomers) if len(drawn.newcomers) > max(1, allowed / 2) else 0,
        latest_answers=drawn.covering.may_be_member[drawn.covering.answered][-advice.LATEST_ANSWERS :],
    )
    return _Progress(replace(unadvised, advice=advice.advice(unadvised, circumstances)), skipped_are_due)


def _claims(state: SessionState, target: float, confidence: float) -> list[_Claim]:
    """Newcomers can be counted as missing, or the draws trusted only as deep as the newcomers have been read."""
    drawn = draws.draws_of(state)
    options = [(drawn.covering, drawn.newcomers, drawn.owed)]
    if len(drawn.newcomers):
        options.append((drawn.common_depth, drawn.newcomers[:0], 0))
    claims = []
    for offered, uncovered, owed in options:
        reading = draws.reading(state, offered, uncovered)
        outlook = Outlook(
            reading.relevant, reading.drawn, reading.pool, target, confidence, reading.ruled_out
        )
        if_no_members = replace(outlook, relevant=reading.relevant & ~reading.unanswered)
        claims.append(_Claim(outlook, if_no_members, len(uncovered), owed))
    return claims
