"""A person's word on which documents are the same. Each answer and each split is a step that can be undone."""

from collections.abc import Sequence
from itertools import combinations

from docman.errors import InputError
from docman.importing.identity import joining
from docman.store import Connection, documents, history, identity_questions, identity_steps, joins
from docman.store.identity_steps import Change, Relation
from docman.types.documents import Document
from docman.types.identity import UnsurePair
from docman.types.labels import Action
from docman.workspace import Workspace


def unsure_pairs(workspace: Workspace) -> list[UnsurePair]:
    with workspace.database.read() as db:
        questions = identity_questions.unanswered(db)
        keys = {key for question in questions for key in (question.old, question.new)}
        rows, contents = documents.by_keys(db, keys), documents.whole(db, keys)
    # A document that a dump named has no text here.
    shown = {key: contents.get(key) or Document(row.id, source=row.source) for key, row in rows.items()}
    return [UnsurePair(shown[question.old], shown[question.new], question.reason) for question in questions]


def settle(workspace: Workspace, old: str, new: str, same: bool) -> None:
    """Record a person's answer to whether two documents are one. Giving it twice changes nothing."""
    with workspace.database.write() as db:
        (old_key,) = documents.keys_of(db, [old], removed_too=True)
        (new_key,) = documents.keys_of(db, [new])
        if old == new:
            raise InputError(f"{old!r} was named twice. Name two documents.")
        if old_key == new_key and not same:
            raise InputError(
                f"{old!r} and {new!r} are one document.", in_terminal=f"`docman split {old}` makes two of it."
            )
        before = _relation(db, old_key, new_key) or "open"
        change = Change(old_key, new_key, before, "joined" if same else "different")
        if old_key != new_key and change.before != change.after:
            _take_step(workspace, db, [change], "the same as" if same else "different from")


def split(workspace: Workspace, id: str) -> list[str]:
    """Take a document apart into its sources or, given the id of one source, take that one out."""
    with workspace.database.write() as db:
        (target,) = documents.keys_of(db, [id])
        members = joins.members(db, [target])
        if not members:
            raise InputError(f"Document {id!r} has only one source, so there is nothing to split.")
        leaving = [key for key, row in documents.by_keys(db, members).items() if row.id == id] or members
        _take_step(
            workspace, db, [Change(key, target, "joined", "different") for key in leaving], "split from"
        )
        return documents.ids_of(db, [target, *leaving])


def follow_history(workspace: Workspace, db: Connection, step: Action) -> None:
    """Make the documents agree with a step that has just been undone or redone."""
    changes = identity_steps.of_action(db, step.number)
    if step.undone:
        changes = [change.reversed() for change in changes]
    target = documents.by_keys(db, [changes[0].target])[changes[0].target]
    if target.removed or any(_relation(db, one.key, one.target) != one.before for one in changes):
        raise InputError(
            f"Step {step.number} ({step.summary}) cannot be {'undone' if step.undone else 'redone'}: its documents "
            "have been joined, split or removed since.",
            in_terminal="Use `docman same` or `docman split`.",
        )
    _apply(workspace, db, changes)


def _take_step(workspace: Workspace, db: Connection, changes: Sequence[Change], wording: str) -> None:
    *ids, target = documents.ids_of(db, [*(change.key for change in changes), changes[0].target])
    action = history.begin(db, workspace.who, identity_steps.KIND, f"{', '.join(ids)}: {wording} {target}")
    identity_steps.record(db, action, changes)
    _apply(workspace, db, changes)


def _relation(db: Connection, key: int, target: int) -> Relation | None:
    """None if the document is joined into a third."""
    if joined_into := joins.targets(db, [key]):
        return "joined" if joined_into[key] == target else None
    return "different" if identity_questions.are_different(db, key, target) else "open"


def _apply(workspace: Workspace, db: Connection, changes: Sequence[Change]) -> None:
    """The changes of one step all have the same target, and go the same way."""
    _, target, before, after = changes[0]
    keys = [change.key for change in changes]
    if before == "joined":
        joining.separate(workspace, db, target, keys)
    identity_questions.set_different(db, combinations([*keys, target], 2), after == "different")
    if after == "joined":
        joining.join(db, dict.fromkeys(keys, target))
