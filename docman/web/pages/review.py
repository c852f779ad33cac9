"""The review queue, and the second look at doubtful labels."""

from functools import partial

from fastapi import APIRouter, Response

from docman import DEFAULT_GROUP, Collection, Question, is_group_of_tags
from docman.web import lookahead
from docman.web.leases import Leases
from docman.web.lookahead import Card, Later, LookingAhead
from docman.web.pages.visit import Visit, Visiting

router = APIRouter()


@router.get("/review")
def review(
    visit: Visiting,
    leases: Leases,
    ahead: LookingAhead,
    later: Later,
    id: str | None = None,
    group: str | None = None,
) -> Response:
    if empty := visit.first_run():
        return empty
    collection, task = visit.collection, group or DEFAULT_GROUP
    categories = collection.categories(group=group)
    names, step = tuple(category.name for category in categories), visit.last_step

    def ask(held: set[str]) -> Question | None:
        question = None if id else ahead.ready(collection, task, step, names)
        if question is None or question.id in held:
            question = collection.question(id, group=group, avoid=held)
        if question and collection.count() >= lookahead.FROM_DOCUMENTS:
            following = partial(collection.question, group=group, avoid={*held, question.id})
            later(ahead.prepare, collection, task, Card(question, step, names), following)
        return question

    question = leases.take(task, collection.who, ask)
    return _ask(visit, group, question, categories=categories, doubting=False, skipped=0)


@router.get("/doubts")
def doubts(
    visit: Visiting, ahead: LookingAhead, later: Later, id: str | None = None, group: str | None = None
) -> Response:
    collection, task = visit.collection, ("doubts", group or DEFAULT_GROUP)
    categories = collection.categories(group=group)
    names = tuple(category.name for category in categories)
    passed_over = {step.document for step in visit.notice.trail if not step.actions}
    question = None if id else ahead.ready(collection, task, visit.last_step, names)
    question = question or _doubt(collection, group, passed_over, id)
    if question and collection.count() >= lookahead.FROM_DOCUMENTS:
        following = partial(_doubt, collection, group, {*passed_over, question.id})
        later(ahead.prepare, collection, task, Card(question, visit.last_step, names), following)
    skipped = 0 if question else len(collection.doubts(len(passed_over), group=group))
    return _ask(visit, group, question, categories=categories, doubting=True, skipped=skipped)


def _doubt(
    collection: Collection, group: str | None, avoid: set[str | None], wanted: str | None = None
) -> Question | None:
    """The question about the most doubtful label that is not to be avoided, or about `wanted` if that is near it."""
    left = [doubt for doubt in collection.doubts(len(avoid) + 1, group=group) if doubt.id not in avoid]
    chosen = min(left, key=lambda doubt: doubt.id != wanted, default=None)
    return None if chosen is None else collection.question(chosen, group=group)


def _ask(visit: Visit, group: str | None, question: Question | None, **values: object) -> Response:
    groups = visit.collection.groups()
    return visit.question_page(
        "review",
        question,
        group=group,
        groups=groups,
        of_tags=is_group_of_tags(group, groups),
        **values,
    )
