"""Forms about documents themselves: their dates, which of them are the same, and removing them."""

from docman import Collection
from docman.web.forms.submission import Fields, Outcome, form


class OneDocument(Fields):
    id: str


class NewDate(OneDocument):
    date: str | None = None


class Pair(Fields):
    old: str
    new: str
    same: bool


@form("/date")
def set_date(collection: Collection, fields: NewDate) -> Outcome:
    collection.set_date(fields.id, fields.date)
    return Outcome()


@form("/remove")
def remove(collection: Collection, fields: OneDocument) -> Outcome:
    collection.remove([fields.id])
    return Outcome("The document has been removed.", path="/search", query={"group": fields.group})


@form("/bring-back")
def bring_back(collection: Collection, fields: OneDocument) -> Outcome:
    if collection.bring_back([fields.id]):
        return Outcome("The document is back, with its labels.")
    return Outcome("The document will come back when its source is next added or synced.")


@form("/settle")
def settle(collection: Collection, fields: Pair) -> Outcome:
    collection.settle(fields.old, fields.new, same=fields.same)
    if fields.same:
        return Outcome("They are one document now.")
    return Outcome("They stay two documents, each with its own labels.")


@form("/split")
def split(collection: Collection, fields: OneDocument) -> Outcome:
    return Outcome(f"Split into {len(collection.split(fields.id))} documents.")
