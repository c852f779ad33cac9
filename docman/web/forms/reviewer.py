"""The reviewer's name, which the browser keeps in a cookie."""

from docman import Collection
from docman.web.callers import is_guest
from docman.web.forms.submission import Fields, Outcome, form


class NewName(Fields):
    name: str = ""
    handover: bool = False  # another person takes over this browser


@form("/reviewer")
def rename(collection: Collection, fields: NewName) -> Outcome:
    if fields.handover:
        renamed = collection.acting_as(fields.name)
    else:  # a guest may well be somebody who has worked here before, in another browser
        renamed = collection.rename_reviewer(fields.name, join=is_guest(collection.who))
    return Outcome(f"You are {renamed.who}.", path="/", reviewer=renamed.who)
