"""Lists of documents that can be ticked: a search's hits, similar documents, topics, and one topic's documents."""

import re
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from docman import DEFAULT_GROUP, Collection, Hits, is_group_of_tags
from docman.errors import InputError, NotEnoughLabelsError, NotFoundError
from docman.web import shown
from docman.web.pages.rows import listed_topics, rows_by_id, rows_of, with_guessed_tags
from docman.web.pages.visit import PAGE_LENGTH, Offset, Visiting

router = APIRouter()

_TOPIC_EXAMPLES = 3
_QUOTES = '["“”„]'  # a query cannot hold them within a value


class SearchForm(BaseModel):
    """The parameters in the page's address."""

    q: str = ""
    category: str = ""  # of `group`
    also: list[str] = []  # categories of other groups, each as "group/name"
    status: str = ""  # one of a prediction's, or "decided" for labelled and accepted
    year: str = ""
    sort: Literal["", "newest", "oldest"] = ""
    like: list[str] = []
    topics: str = ""  # set to group the documents by topic
    left: str = ""  # set to group only those in no category
    topic: str = ""  # the key of one topic, whose documents are listed or grouped
    session: str = ""
    group: str = ""
    into: str = ""  # the group to label in, if that is not `group`
    offset: Offset = 0

    @property
    def query(self) -> str:
        """The typed words with the filters."""
        filters = [_term("category", name) for name in self.also if name]
        if self.category:
            filters.append(self.in_category("category"))
        # Among tags, a document may be labelled with one and only suggested for the one that is asked for.
        is_labeled = self.in_category("label") if self.category else self._with_status("labeled")
        if self.status == "decided":
            filters.append(f"({is_labeled} OR {self._with_status('accepted')})")
        elif self.status == "labeled":
            filters.append(is_labeled)
        elif self.status:
            filters.append(self._with_status(self.status))
            filters += [f"NOT {is_labeled}"] if self.category else []
        if self.year:
            filters.append(_term("date", self.year))
        words = self.q.strip()
        return " AND ".join([f"({words})", *filters] if words and filters else filters) or words

    def in_category(self, field: str) -> str:
        return _term(field, f"{self.group or DEFAULT_GROUP}/{self.category}")

    def _with_status(self, status: str) -> str:
        return _term("status", f"{self.group}/{status}" if self.group else status)

    @property
    def parameters(self) -> dict[str, Any]:
        """What the list's links keep, on any of its pages."""
        return {**self.model_dump(exclude={"offset"}), "also": [name for name in self.also if name]}

    @property
    def selection(self) -> dict[str, Any]:
        """What says which documents are listed. Ticks are kept for as long as this stays the same."""
        return {"q": self.query, **self.model_dump(include={"like", "topics", "left", "topic", "session"})}


def _term(field: str, value: str) -> str:
    return f'{field}:"{re.sub(_QUOTES, " ", value)}"'


@router.get("/search")
def search(visit: Visiting, form: Annotated[SearchForm, Query()]) -> Response:
    if empty := visit.first_run():
        return empty
    collection, found, fault = visit.collection, {}, None
    groups, into, as_typed = collection.groups(), form.into or form.group, None
    try:
        # Faults, hints and respellings are about what was typed, without the filters.
        if form.q.strip() and (form.q.strip() != form.query or form.like or form.topics):
            as_typed = collection.search(form.q, 0)
        found = _found(collection, form)
        for name in dict.fromkeys([form.group, into]):
            if found.get("rows") and is_group_of_tags(name, groups):
                found["rows"] = with_guessed_tags(collection, found["rows"], name)
    except (InputError, NotFoundError, NotEnoughLabelsError) as error:
        fault = error.without_commands
    categories = {group.name: collection.categories(group=group.name) for group in groups}
    own_categories = categories.get(form.group or DEFAULT_GROUP, [])
    response = visit.page(
        "search",
        form=form,
        group=form.group or None,
        into=into or DEFAULT_GROUP,
        as_typed=found.get("hits") if as_typed is None else as_typed,
        groups=groups,
        categories=own_categories,
        categories_by_group=categories,
        session=next((one for one in own_categories if one.name == form.session), None),
        years=sorted(collection.years(), reverse=True),
        fault=fault,
        **found,
    )
    response.status_code = 400 if fault else 200
    return response


def _found(collection: Collection, form: SearchForm) -> dict[str, Any]:
    topic = shown.recall(form.topic) if form.topic else None
    end = form.offset + PAGE_LENGTH
    if form.topics:
        found = collection.topics(
            form.query or None,
            ids=topic.ids if topic else None,
            unrelated=bool(form.left),
            group=form.group or None,
            examples=_TOPIC_EXAMPLES,
        )
        return {"topics": listed_topics(collection, found), "topic": topic}
    if topic:
        rows = rows_by_id(collection, topic.ids[form.offset : end])
        return {"rows": rows, "total": len(topic.ids), "topic": topic}
    if form.like:
        similar = collection.similar(form.like, end + 1, query=form.query or None)
        return {
            "rows": rows_of(collection, similar[form.offset : end]),
            "total": None,
            "more": len(similar) > end,
            "examples": collection.captions(form.like, guesses=False),
            "rejected": _rejected(collection, form, [hit.id for hit in similar]),
        }
    hits = _hits(collection, form)
    return {
        "rows": rows_of(collection, hits),
        "total": hits.total,
        "hits": hits,
        "rejected": _rejected(collection, form, [hit.id for hit in hits]),
    }


def _hits(collection: Collection, form: SearchForm) -> Hits:
    if form.session and form.q:  # a session keeps its searches for its report
        collection.session(form.session, group=form.group or None).search(form.query, 0)
    if not form.category or form.status or form.sort:
        return collection.search(
            form.query or "*", PAGE_LENGTH, offset=form.offset, sort=form.sort or "relevance"
        )
    # Under a category, what people have labelled comes before what docman has guessed.
    is_labeled = form.in_category("label")
    first = collection.search(f"{form.query} AND {is_labeled}", PAGE_LENGTH, offset=form.offset)
    rest = collection.search(
        f"{form.query} AND NOT {is_labeled}",
        PAGE_LENGTH - len(first),
        offset=max(0, form.offset - first.total),
    )
    return Hits([*first, *rest], first.total + rest.total)


def _rejected(collection: Collection, form: SearchForm, ids: list[str]) -> set[str]:
    """Those that were answered with no in the session from which this search was made."""
    labels = collection.labels(ids, group=form.group or DEFAULT_GROUP) if form.session and ids else []
    return {label.id for label in labels if label.category == form.session and label.verdict == "is not"}
