"""Open conflicts as questions of the review queue. They come first, unless someone has skipped them."""

from functools import partial

from docman.labels.labeling import catalogue_of
from docman.store import conflicts, documents, offers
from docman.store.categories import Catalogue
from docman.store.conflicts import Conflict
from docman.store.replay import in_words
from docman.types.documents import Passage
from docman.types.review import QueueItem
from docman.workflow.review.queue import queue as model_queue
from docman.workspace import Workspace
from docman.workspace.arguments import check_limit

_OPENING = 1200  # characters that a snippet is cut from


def queue(workspace: Workspace, limit: int | None, group: str | None) -> list[QueueItem]:
    """The whole review queue: the conflicts, and the questions that the model chooses."""
    check_limit(limit)
    with workspace.database.read() as db:
        known = catalogue_of(db, group)
        by_key = {conflict.key: conflict for conflict in conflicts.current(db, known)}
        stored = documents.by_keys(db, by_key) if by_key else {}
        found = [conflict for key, conflict in by_key.items() if not stored[key].removed]
        skipped = conflicts.skipped(db, known.group.id, found) if found else set()
    if not found:
        return model_queue(workspace, limit, group)

    def room(taken: int) -> int | None:
        return None if limit is None else limit - taken

    items = _asked(workspace, known, [one for one in found if one.key not in skipped][:limit])
    if room(len(items)) != 0:
        disputed = {document.id for document in stored.values()}
        others = model_queue(workspace, room(len(items)), group)
        items += [item for item in others if item.id not in disputed]
    return items + _asked(workspace, known, [one for one in found if one.key in skipped][: room(len(items))])


def _asked(workspace: Workspace, known: Catalogue, found: list[Conflict]) -> list[QueueItem]:
    if not found:
        return []
    with workspace.database.write(durable=False) as db:
        offers.record(db, known.group.id, None, [offers.Offer(one.key, conflicts.REASON) for one in found])
        shown = documents.shown(db, "key", [one.key for one in found], _OPENING)
    items = []
    for conflict in found:
        if document := shown.get(conflict.key):
            sides = conflict.voices.latest
            tag = None if conflict.matter is None else known.names[conflict.matter]
            claimed = dict.fromkeys(known.names[id] for said in sides for id in sorted(said.decision.members))
            why = "; ".join(f"{said.who}: {in_words(said.decision, known)}" for said in sides)
            items.append(
                QueueItem(
                    id=document.id,
                    title=document.title,
                    score=0.0,
                    cut=partial(_snippet, document.text),
                    candidates=(tag,) if tag else tuple(claimed),
                    reason="conflict",
                    why=f"a conflict to settle ({why})",
                    tag=tag,
                )
            )
    return items


def _snippet(text: str) -> Passage:
    from docman.search.passages import snippet  # Whoosh loads only if a snippet is read

    return snippet(text, frozenset())
