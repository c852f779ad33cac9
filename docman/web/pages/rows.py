"""Documents as the lines of a list."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from docman import Assignment, Caption, Collection, Hit, Passage, Topic
from docman.web import shown

_OPENING = 200  # characters that stand for a document that no query has found


class Row(NamedTuple):
    id: str
    caption: Caption
    passage: Passage
    has_picture: bool


class ListedTopic(NamedTuple):
    key: str  # by which its documents are listed
    topic: Topic
    examples: list[Row]


def listed_topics(collection: Collection, topics: Sequence[Topic]) -> list[ListedTopic]:
    return [
        ListedTopic(shown.remember(topic.name, topic.ids), topic, rows_of(collection, topic.examples))
        for topic in topics
    ]


def rows_of(collection: Collection, hits: Sequence[Hit], *, guesses: bool = True) -> list[Row]:
    return _rows(collection, {hit.id: hit.passage for hit in hits}, guesses)


def rows_by_id(collection: Collection, ids: Sequence[str], *, guesses: bool = True) -> list[Row]:
    openings = {id: " ".join(collection.document(id).text[: 5 * _OPENING].split())[:_OPENING] for id in ids}
    return _rows(collection, {id: Passage(text) for id, text in openings.items()}, guesses)


def with_guessed_tags(collection: Collection, rows: list[Row], group: str) -> list[Row]:
    """Captions leave out the tags that are only guessed, which are slow to find. A list of that group needs them."""
    guessed = defaultdict(list)
    for guess in collection.predictions([row.id for row in rows], group=group):
        if guess.best and guess.status != "labeled":
            guessed[guess.id].append(Assignment(group, guess.best, guess.status))
    return [
        row._replace(caption=replace(row.caption, categories=(*row.caption.categories, *guessed[row.id])))
        for row in rows
    ]


def _rows(collection: Collection, passages: dict[str, Passage], guesses: bool) -> list[Row]:
    if not passages:
        return []
    pictured = collection.pictured(passages)
    captions = collection.captions(passages, guesses=guesses)
    return [
        Row(id, caption, passage, id in pictured)
        for (id, passage), caption in zip(passages.items(), captions, strict=True)
    ]
