"""The review queue, and the second look at doubtful labels."""

from fastapi import APIRouter, Response

from docman import DEFAULT_GROUP, Question, is_group_of_tags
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
    names, step = tuple(category.name for category in categories), next(reversed(visit.notice.trail), None)

    def ask(held: set[str]) -> Question | None:
        question = None if id else ahead.ready(collection, task, step, names)
        if question is None or question.id in held:
            question = collection.question(id, group=group, avoid=held)
        if question and collection.count() >= lookahead.FROM_DOCUMENTS:
            later(ahead.prepare, collection, task, Card(question, step, names), held)
        return question

    question = leases.take(task, collection.who, ask)
    return _ask(visit, group, question, categories=categories, doubting=False, skipped=0)


@router.get("/doubts")
def doubts(visit: Visiting, id: str | None = None, group: str | None = None) -> Response:
    passed_over = {step.document for step in visit.notice.trail if not step.actions}
    every = visit.collection.doubts(len(passed_over) + 1, group=group)
    left = sorted((doubt for doubt in every if doubt.id not in passed_over), key=lambda doubt: doubt.id != id)
    question = visit.collection.question(left[0], group=group) if left else None
    categories = visit.collection.categories(group=group)
    return _ask(visit, group, question, categories=categories, doubting=True, skipped=len(every) - len(left))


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
