"""Adding, reading, finding and removing documents."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

import docman
from docman import as_json
from docman.web.api.shapes import Body, Count, Id, Ids, Paging, page_of, shape_of
from docman.web.callers import Caller

router = APIRouter(tags=["documents"])


class NewDocument(Body):
    id: Id | None = Field(None, description="Within one source, the same id means the same document.")
    title: str = ""
    text: str = ""
    metadata: dict[str, Any] = Field(default_factory=dict)
    source: str = ""


class Adding(Body):
    documents: list[NewDocument]


class Removing(Body):
    ids: Ids


class Dating(Body):
    id: Id
    date: str | None = Field(description="Such as 2024-03-31. Null says that the document has no date.")


class OwnNote(Body):
    id: Id
    text: str = Field(description="Empty if there is no note.")


class Found(page_of(docman.Hit)):  # type: ignore[misc]
    hints: list[str] = Field(description="Sentences on how the query was read.")
    suggestion: str | None = Field(description="The query with its misspelt words mended.")


class Examples(Body):
    ids: list[Id] = Field(default=[], description="Examples, which are never listed themselves.")
    text: str | None = None
    unlike: list[Id] = Field(default=[], description="Counter-examples.")
    query: str | None = Field(default=None, description="Only documents that match it are listed.")


@router.post("/documents", response_model=shape_of(docman.Added))
def add(collection: Caller, body: Adding) -> object:
    """Add or update documents. The result has the ids that they have in the collection."""
    return as_json(collection.add(docman.Document(**dict(one)) for one in body.documents))


@router.get("/documents/{id:path}", response_model=shape_of(docman.Document))
def document(collection: Caller, id: str) -> object:
    return as_json(collection.document(id))


@router.delete("/documents/{id:path}")
def remove_one(collection: Caller, id: str) -> Count:
    """Erase a document. Its labels are kept, should it come back."""
    return Count(count=collection.remove([id]))


@router.get("/thread", response_model=page_of(docman.Document))
def thread(collection: Caller, window: Paging, id: str) -> object:
    """The messages of a message's thread, oldest first."""
    return window.of(collection.thread(id))


@router.post("/remove")
def remove(collection: Caller, body: Removing) -> Count:
    """Erase several documents at once."""
    return Count(count=collection.remove(body.ids))


@router.get("/search", response_model=Found)
def search(collection: Caller, window: Paging, q: str, sort: docman.Sort = "relevance") -> object:
    """Keyword search; `*` lists every document. Highlights count Unicode code points."""
    hits = collection.search(q, window.limit, offset=window.offset, sort=sort)
    return window.page(hits, hits.total) | {"hints": hits.hints, "suggestion": hits.suggestion}


@router.get("/captions", response_model=page_of(docman.Caption))
def captions(
    collection: Caller, window: Paging, id: Annotated[list[str], Query()], guesses: bool = True
) -> object:
    """The date, sender, file name and categories of each document, to show beside it in a list."""
    return window.of(collection.captions(id, guesses=guesses))


@router.post("/date", response_model=shape_of(docman.Document))
def set_date(collection: Caller, body: Dating) -> object:
    """Correct a document's date. It can be undone."""
    collection.set_date(body.id, body.date)
    return as_json(collection.document(body.id))


@router.get("/note")
def own_note(collection: Caller, id: str) -> OwnNote:
    """A document's own note."""
    return OwnNote(id=id, text=collection.note(id))


@router.post("/note")
def set_note(collection: Caller, body: OwnNote) -> OwnNote:
    """Replace a document's own note. It can be undone."""
    collection.set_note(body.id, body.text)
    return own_note(collection, body.id)


@router.get("/similar", response_model=page_of(docman.SimilarHit))
def similar(collection: Caller, window: Paging, id: Annotated[list[str], Query()]) -> object:
    """The documents most like the given ones."""
    return similar_to_examples(collection, window, Examples(ids=id))


@router.post("/similar", response_model=page_of(docman.SimilarHit))
def similar_to_examples(collection: Caller, window: Paging, body: Examples) -> object:
    """The documents most like some documents or a text, and least like others."""
    hits = collection.similar(body.ids, window.reach, text=body.text, unlike=body.unlike, query=body.query)
    return window.of(hits, whole=False)
