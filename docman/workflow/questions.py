"""Choose the next document for a person, and put it as a `Question` with its passage, copies and wording."""

from collections.abc import Collection, Sequence
from typing import TypeVar

from docman.types.captions import Caption
from docman.types.documents import Hit
from docman.types.questions import Question, QuestionReason
from docman.types.review import Doubt
from docman.types.sessions import OfferReason, SessionHit
from docman.workflow.finding import captions, mail_threads, near_copies
from docman.workflow.review import conflicts, predictions, reasons
from docman.workflow.sessions import border, handle, offering, progress, words
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.state import session_state
from docman.workspace import Workspace

_WHY_OFFERED: dict[OfferReason, str] = {
    "ranked": "the likeliest of the unread",
    "exploring": "from a part of the collection not seen yet",
    "skipped": "skipped before",
    "sample": "drawn at random, to check the border",
    "picked": "picked by you",
}

SomeHit = TypeVar("SomeHit", bound=Hit)


def in_group(
    workspace: Workspace, about: str | Doubt | None, group: str | None, avoid: Collection[str]
) -> Question | None:
    """The head of a group's queue, or the question about one document or doubtful label."""
    if isinstance(about, Doubt):
        return _sorting(workspace, group, about.id, "doubted label", about.why, (about.labeled, about.likely))
    item = _first_free(conflicts.queue(workspace, len(avoid) + 1, group), avoid)
    if item and about in (None, item.id):
        return _sorting(workspace, group, item.id, item.reason, item.why, item.candidates)
    if about is None:
        return None
    guess = predictions.predictions(workspace, [about], group, None, None, None, 0)[0]
    return _sorting(workspace, group, about, "picked", _WHY_OFFERED["picked"], (guess.best, guess.runner_up))


def in_session(
    session: Handle,
    about: str | SessionHit | None,
    sample: bool,
    cut: int | None,
    avoid: Collection[str],
    recall: float | None,
    confidence: float | None,
) -> Question | None:
    """A session's best unread document, or one drawn around a cut, or the question about a given one."""
    count = len(avoid) + 1
    if about is None and not sample and progress.skipped_are_due(session, recall, confidence):
        about = next((hit for hit in offering.second_chances(session, count) if hit.id not in avoid), None)
    if about is None:
        cut = cut and min(cut, int(session_state(session).unread.sum()))  # each answer shortens the list
        hits = border.sample(session, count, cut) if sample else offering.next_hits(session, count)
        about = _first_free(hits, avoid)
    if about is None:
        return None
    id = about.id if isinstance(about, SessionHit) else about
    reason: OfferReason = about.reason if isinstance(about, SessionHit) else "picked"
    name = handle.name_of(session)
    return Question(
        id=id,
        caption=_caption(session.workspace, id),
        prompt=f"Is this “{name}”?",
        reason=reason,
        why=_WHY_OFFERED[reason],
        category=name,
        candidates=(name,),
        passage=words.passage(session, id),
        copies=tuple(near_copies.of_document(session.workspace, id, None)),
        thread=_rest_of_thread(session.workspace, id),
    )


def _sorting(
    workspace: Workspace,
    group: str | None,
    id: str,
    reason: QuestionReason,
    why: str,
    likeliest: Sequence[str | None],
) -> Question:
    """Among tags, the question is whether the document has the likeliest one."""
    catalogue = workspace.ledger(group).catalogue
    candidates = tuple(name for name in likeliest if name)
    tag = candidates[0] if candidates and catalogue.group.kind == "tags" else None
    if tag:
        prompt = f"Does it have the tag “{tag}”?"
    elif catalogue.names:
        prompt = "Where does it belong?"
    else:
        prompt = "What kind of document is this?"
    return Question(
        id=id,
        caption=_caption(workspace, id),
        prompt=prompt,
        reason=reason,
        why=why,
        category=tag,
        candidates=candidates,
        passage=reasons.passage(workspace, id, tag, group),
        copies=tuple(near_copies.of_document(workspace, id, None)),
        thread=_rest_of_thread(workspace, id),
    )


def _rest_of_thread(workspace: Workspace, id: str) -> tuple[str, ...]:
    return tuple(mail_threads.with_threads(workspace, [id])[1:])


def _first_free(hits: Sequence[SomeHit], avoid: Collection[str]) -> SomeHit | None:
    """The first hit that is not to be avoided, or else the very first."""
    return min(hits, key=lambda hit: hit.id in avoid, default=None)


def _caption(workspace: Workspace, id: str) -> Caption:
    """Without guesses: the question's candidates are those."""
    return captions.captions(workspace, [id], guesses=False)[0]
