"""Search, find similar, and topics: three ways to a list of documents that can be ticked."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from docman import Collection, Hit, Label
from docman.errors import InputError
from docman.web.callers import Caller
from docman.web.pages.common import PAGE_LENGTH, Offset, no_documents, page

router = APIRouter()

_TOPIC_EXAMPLES = 4
_QUOTES = '["“”„]'  # a query cannot hold them within a value


class SearchForm(BaseModel):
    """The parameters in the page's address."""

    q: str = ""
    category: str = ""
    status: str = ""
    like: list[str] = []
    topics: str = ""
    left: str = ""
    inside: str = ""
    session: str = ""
    group: str = ""
    offset: Offset = 0

    @property
    def query(self) -> str:
        """The typed words with the filters."""
        status = f"{self.group}/{self.status}" if self.group and self.status else self.status
        filters = [
            f'{field}:"{re.sub(_QUOTES, " ", value)}"'
            for field, value in (("category", self.category), ("status", status))
            if value
        ]
        words = self.q.strip()
        return " AND ".join([f"({words})", *filters] if words and filters else filters) or words


@router.get("/search")
def search(collection: Caller, form: Annotated[SearchForm, Query()]) -> Response:
    if empty := no_documents(collection, "Search"):
        return empty
    group, found, fault = form.group or None, {}, None
    try:
        if form.q.strip() not in ("", form.query):
            collection.search(form.q, 0)  # a fault should point into what was typed, without the filters
        found = _by_topic(collection, form) if form.topics else _listed(collection, form)
    except InputError as error:
        fault = error
    hits = [*found.get("hits", ()), *(hit for topic in found.get("topics", ()) for hit in topic.examples)]
    response = page(
        collection,
        "search",
        form=form,
        group=group,
        groups=collection.groups(),
        fault=fault,
        categories=collection.categories(group=group),
        examples=[collection.document(id) for id in form.like],
        labels=_labels_by_id(collection, hits),
        **found,
    )
    response.status_code = 400 if fault else 200
    return response


def _listed(collection: Collection, form: SearchForm) -> dict[str, Any]:
    end = form.offset + PAGE_LENGTH
    if form.like:
        similar = collection.similar(form.like, end + 1, query=form.query or None)
        return {"hits": similar[form.offset : end], "total": None, "more": len(similar) > end}
    # A session keeps its searches for its report.
    searcher = collection.session(form.session, group=form.group) if form.session and form.q else collection
    hits = searcher.search(form.query or "*", PAGE_LENGTH, offset=form.offset)
    return {"hits": hits, "total": hits.total, "more": hits.total > end}


def _by_topic(collection: Collection, form: SearchForm) -> dict[str, Any]:
    topics = collection.topics(
        form.query or None,
        unrelated=bool(form.left),
        group=form.group or None,
        inside=form.inside or None,
        examples=_TOPIC_EXAMPLES,
    )
    return {"topics": topics}


def _labels_by_id(collection: Collection, hits: Sequence[Hit]) -> dict[str, list[Label]]:
    labels: dict[str, list[Label]] = {hit.id: [] for hit in hits}
    for label in collection.labels(list(labels)):
        labels[label.id].append(label)
    return labels
