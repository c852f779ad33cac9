"""Undo and redo any step, while later ones stand.

Labels, skips and notes need no more than a mark on their action, since what stands is replayed from the
history. Categories are brought in line with their own history by `categories.replay`.
"""

from sqlalchemy import Connection, exists, select, union, update

from docman.errors import InputError, NotFoundError
from docman.store import categories, history, schema, steps
from docman.store.descriptions import descriptions
from docman.store.history import is_step, stands
from docman.store.schema import acceptances, actions, category_changes, labels
from docman.types.labels import Action


def undo(db: Connection, who: str, number: int | None) -> Action:
    """Take back a step, by default the latest of `who` that stands."""
    step = steps.get(db, _last_standing(db, who) if number is None else number)
    if step.undone:
        raise _refusal(step, "undone", f"{step.undone_by} has undone it already")
    if _has_label(db, step.number, origin="host"):
        raise _refusal(
            step, "undone", f"it was done in {step.who}. Change it there, or label the documents here"
        )
    _mark(db, step, undone_by=history.begin(db, who, history.UNDO, f"undo {step.number}"))
    return steps.get(db, step.number)


def redo(db: Connection, who: str, number: int | None) -> Action:
    """Let an undone step stand again, in its old place. By default it is the one that `who` undid last."""
    step = steps.get(db, _last_undone(db, who) if number is None else number)
    if not step.undone:
        raise _refusal(step, "redone", "it is not undone")
    undoing = db.execute(select(actions.c.undone_by).where(actions.c.id == step.number)).scalar_one()
    if obstacle := _category_obstacle(db, step.number, undoing) or _label_obstacle(db, step.number, undoing):
        raise _refusal(step, "redone", obstacle)
    history.begin(db, who, history.REDO, f"redo {step.number}")
    _mark(db, step, undone_by=None)
    return steps.get(db, step.number)


def _last_standing(db: Connection, who: str) -> int:
    query = select(actions.c.id).where(actions.c.who == who, is_step, stands).order_by(actions.c.id.desc())
    number: int | None = db.execute(query.limit(1)).scalar()
    if number is None:
        raise NotFoundError(f"There is nothing that {who} could undo. The history shows who did what.")
    return number


def _last_undone(db: Connection, who: str) -> int:
    undoing = actions.alias()
    query = select(actions.c.id).join_from(actions, undoing, actions.c.undone_by == undoing.c.id)
    query = query.where(undoing.c.who == who, is_step).order_by(undoing.c.id.desc())
    number: int | None = db.execute(query.limit(1)).scalar()
    if number is None:
        raise NotFoundError(f"There is nothing that {who} has undone, so nothing to redo.")
    return number


def _mark(db: Connection, step: Action, *, undone_by: int | None) -> None:
    with_parts = (actions.c.id == step.number) | (actions.c.part_of == step.number)
    db.execute(update(actions).where(actions.c.id >= step.number, with_parts).values(undone_by=undone_by))
    try:
        categories.replay(db, _categories_of(db, step.number))
    except categories.NameTakenError as taken:
        reason = f"another category is named {taken.name!r} now. Rename that one first"
        raise _refusal(step, "redone" if undone_by is None else "undone", reason) from None


def _refusal(step: Action, done: str, reason: str) -> InputError:
    return InputError(f"Step {step.number} ({step.summary}) cannot be {done}: {reason}.")


def _has_label(db: Connection, action: int, *, origin: str) -> bool:
    return bool(
        db.execute(select(exists().where(labels.c.action_id == action, labels.c.origin == origin))).scalar()
    )


def _categories_of(db: Connection, action: int) -> set[int]:
    """The categories that a step or its parts refer to."""
    parts = select(actions.c.id).where(
        actions.c.id >= action, (actions.c.id == action) | (actions.c.part_of == action)
    )
    query = union(
        select(labels.c.category_id).where(labels.c.action_id.in_(parts)),
        select(acceptances.c.category_id).where(acceptances.c.action_id.in_(parts)),
        select(descriptions.c.category_id).where(descriptions.c.action_id.in_(parts)),
        select(category_changes.c.category_id).where(category_changes.c.action_id == action),
        select(category_changes.c.merged_into).where(category_changes.c.action_id == action),
    )
    return {id for id in db.execute(query).scalars() if id is not None}


def _category_obstacle(db: Connection, action: int, undoing: int) -> str | None:
    """Why the categories, as they are now, do not allow a step to be redone."""
    changes = category_changes.c
    retirements = select(changes.action_id, changes.old_name).join(actions)
    retirements = retirements.where(stands, changes.change.in_(categories.RETIRING))
    own_changes = db.execute(select(category_changes).where(changes.action_id == action)).all()
    for change in own_changes:
        if change.change != "created" and change.new_name is None:
            return "it was undone by a release of docman that had no redo"
        if change.change in categories.RETIRING:
            if other := db.execute(retirements.where(changes.category_id == change.category_id)).first():
                return f"step {other.action_id} has merged or deleted {other.old_name!r}"
            if change.category_id in _merge_chain(db, change.merged_into):
                return f"the other category has been merged into {change.old_name!r} since"

    # A label in a merged category counts for the one that it became, so only a deletion is in the way.
    deletions = retirements.where(changes.merged_into.is_(None), changes.action_id > undoing)
    if deletion := db.execute(deletions.where(changes.category_id.in_(_needed_by(db, action)))).first():
        return f"step {deletion.action_id} has deleted {deletion.old_name!r} since. Undo that first"
    return None


def _needed_by(db: Connection, action: int) -> set[int]:
    """The categories that a step puts documents in."""
    query = union(
        select(labels.c.category_id).where(labels.c.action_id == action, labels.c.verdict == "is"),
        select(acceptances.c.category_id).where(acceptances.c.action_id == action),
        select(category_changes.c.merged_into).where(category_changes.c.action_id == action),
    )
    return {id for id in db.execute(query).scalars() if id is not None}


def _merge_chain(db: Connection, category: int | None) -> list[int]:
    """A category, the one that it was merged into, and so on."""
    chain = []
    while category is not None:
        chain.append(category)
        query = select(schema.categories.c.merged_into).where(schema.categories.c.id == category)
        category = db.execute(query).scalar_one()
    return chain


def _label_obstacle(db: Connection, action: int, undoing: int) -> str | None:
    """A redo would change nothing if all of its labels have been replaced since the undo."""
    later = labels.alias()
    same_question = later.c.category_id.is_(None) | (later.c.category_id == labels.c.category_id)
    rival_categories = (
        (schema.groups.c.kind == "exclusive") & (later.c.verdict == "is") & (labels.c.verdict == "is")
    )
    replacing = (
        select(later.c.action_id)
        .join_from(later, actions, later.c.action_id == actions.c.id)
        .where(later.c.document_key == labels.c.document_key, later.c.group_id == labels.c.group_id)
        .where(later.c.action_id > undoing, stands, same_question | rival_categories)
        .limit(1)
        .scalar_subquery()
    )
    query = select(replacing).join_from(labels, schema.groups).where(labels.c.action_id == action).distinct()
    replacing_steps = db.execute(query).scalars().all()
    if replacing_steps and None not in replacing_steps:
        return f"step {max(replacing_steps)} has replaced its label since. Undo that first"
    return None
