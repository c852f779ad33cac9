"""Forms that label documents: an answer in the review, ticked hits, a whole topic, or one document's page."""

from collections.abc import Callable

from docman import DEFAULT_GROUP, Collection, Labeled, is_group_of_tags
from docman.display import category_remarks, conflict_remarks, counted
from docman.errors import InputError
from docman.web import shown
from docman.web.forms import naming
from docman.web.forms.submission import Outcome, form


class Answer(naming.CategoryFields):
    asked: str | None = None  # the document on the card, if this answers a question
    ids: list[str]  # the ticked documents
    thread: bool = False  # the answer goes to the other messages of their threads too
    settle: bool = False  # the page showed what the others said

    @property
    def documents(self) -> list[str]:
        ids = list(dict.fromkeys([self.asked, *self.ids] if self.asked else self.ids))
        if not ids:
            raise InputError("Tick at least one document first.")
        return ids


class TopicLabel(naming.CategoryFields):
    topic: str


@form("/label")
def label(collection: Collection, fields: Answer) -> Outcome:
    return _decide(collection.label, naming.chosen(collection, fields), fields)


@form("/none")
def none_of_these(collection: Collection, fields: Answer) -> Outcome:
    return _decide(collection.label, None, fields)


@form("/reject")
def reject(collection: Collection, fields: Answer) -> Outcome:
    return _decide(collection.reject, naming.existing(collection, fields).name, fields)


def _decide(method: Callable[..., Labeled], name: str | None, fields: Answer) -> Outcome:
    labeled = method(fields.documents, name, group=fields.group, settle=fields.settle, thread=fields.thread)
    return outcome_of(labeled, fields.asked)


@form("/unlabel")
def unlabel(collection: Collection, fields: Answer) -> Outcome:
    name = None if fields.category is None else naming.existing(collection, fields).name
    collection.unlabel(fields.documents, name, group=fields.group)
    return Outcome()


@form("/skip")
def skip(collection: Collection, fields: Answer) -> Outcome:
    collection.skip(fields.documents, group=fields.group)
    return Outcome(document=fields.asked)


@form("/pass")
def pass_over(collection: Collection, fields: Answer) -> Outcome:
    """Leave a doubtful label as it is. Only the tab's trail remembers that."""
    (caption,) = collection.captions(fields.documents[:1], guesses=False)
    return Outcome(f"“{caption.heading}”: skipped", document=caption.id)


@form("/topic")
def label_topic(collection: Collection, fields: TopicLabel) -> Outcome:
    """The documents that a person has decided on keep their labels, since nobody looks at each one here."""
    name, ids = naming.chosen(collection, fields), shown.recall(fields.topic).ids
    is_exclusive = not is_group_of_tags(fields.group, collection.groups())
    decided = {
        label.id
        for label in collection.labels(ids, group=fields.group or DEFAULT_GROUP)
        if label.category == name or (is_exclusive and label.verdict != "is not")
    }
    if not (undecided := [id for id in ids if id not in decided]):
        return Outcome("Every document of this topic has a label already.")
    remarks = _remarks(collection.label(undecided, name, group=fields.group))
    if decided:
        remarks += (f"{counted(len(decided), 'document')} had a label already, which stays.",)
    return Outcome(remarks=remarks)


def outcome_of(labeled: Labeled, asked: str | None) -> Outcome:
    return Outcome(remarks=_remarks(labeled), document=asked)


def _remarks(labeled: Labeled) -> tuple[str, ...]:
    """What a label did besides the obvious."""
    remarks = category_remarks(labeled)
    if replaced := sorted(set(labeled.replaced.values())):
        remarks.append(f"This replaces the earlier label “{'”, “'.join(replaced)}”.")
    if disputed := sorted(set(labeled.disputed.values())):
        remarks.append(f"That disagrees with {'; '.join(disputed[:3])}.")
    return (*remarks, *conflict_remarks(labeled))
