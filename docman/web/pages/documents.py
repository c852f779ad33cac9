"""One document: its pages and text, why it is where it is in each group, and what else is known of it."""

from contextlib import suppress
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Query, Response

from docman import Caption, Category, Collection, Explanation, Group, Label, Opinion, Passage, Prediction
from docman.display import stated_labels
from docman.errors import InputError, NotEnoughLabelsError, NotFoundError
from docman.web.pages.excerpts import part_of
from docman.web.pages.visit import Offset, Visiting

router = APIRouter()

_PAGE_CHARACTERS = 100_000


class Placing(NamedTuple):
    """Where a document stands in one group."""

    group: Group
    categories: list[Category]
    labels: list[Label]
    guesses: list[Prediction]
    explanation: Explanation | None
    examples: list[Caption]  # the nearest labelled documents of its category
    opinions: list[Opinion]  # if more than one person has given one


class SessionNote(NamedTuple):
    category: Category
    text: str


@router.get("/document")
def document(
    visit: Visiting,
    id: str,
    q: str = "",
    group: str | None = None,
    offset: Offset = 0,
    page: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    """The words of `q` are highlighted. `offset` counts characters of the text, and `page` its pictures."""
    collection = visit.collection
    whole, thread = collection.document(id), collection.thread(id)
    text = Passage(whole.text)
    if q:
        with suppress(InputError, NotFoundError):
            text = collection.highlighted(id, q)
    placings = [_placing(collection, id, one) for one in collection.groups()]
    return visit.page(
        "document",
        group=group,
        q=q,
        document=whole,
        caption=collection.captions([id], guesses=False)[0],
        text=part_of(text, offset, offset + _PAGE_CHARACTERS),
        offset=offset,
        step=_PAGE_CHARACTERS,
        page=page,
        pages=collection.page_count(id),
        has_original=collection.original(id) is not None,
        sources=collection.sources(id),
        placings=placings,
        own_note=collection.note(id),
        notes=_session_notes(collection, id, placings),
        thread=collection.captions([str(one.id) for one in thread], guesses=False) if len(thread) > 1 else [],
    )


def _placing(collection: Collection, id: str, group: Group) -> Placing:
    if not (categories := collection.categories(group=group.name)):
        return Placing(group, [], [], [], None, [], [])
    predictions = collection.predictions([id], group=group.name)
    best, explanation = predictions[0].best, None
    if best:  # a labelled document's best is its label
        with suppress(NotEnoughLabelsError):
            explanation = collection.explain(id, best, group=group.name)
    labels = stated_labels(collection.labels([id], group=group.name))
    guesses = [one for one in predictions if one.status != "labeled"]
    opinions = collection.opinions([id], group=group.name)
    several = len({opinion.who for opinion in opinions}) > 1
    alike = [one.id for one in explanation.examples if one.category == best] if explanation else []
    examples = collection.captions(alike, guesses=False)
    return Placing(group, categories, labels, guesses, explanation, examples, opinions if several else [])


def _session_notes(collection: Collection, id: str, placings: list[Placing]) -> list[SessionNote]:
    """One, perhaps empty, for each session that has met the document."""
    notes = []
    for placing in placings:
        decided = {label.category for label in placing.labels}
        for category in placing.categories:
            with suppress(NotFoundError):  # the category has no session
                text = collection.session(category.name, group=category.group).notes().get(id, "")
                if text or category.name in decided:
                    notes.append(SessionNote(category, text))
    return notes
