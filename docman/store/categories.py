"""Groups and their categories."""

import difflib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, exists, insert, select, update
from sqlalchemy.exc import IntegrityError

from docman.errors import InputError, NotFoundError
from docman.store.descriptions import descriptions
from docman.store.history import stands
from docman.store.schema import acceptances, actions, categories, category_changes, groups, labels, offers
from docman.types.labels import DEFAULT_GROUP, TAGS, GroupKind

LONGEST_NAME = 200

# The changes that end a category. A merge under schema 0001 is "retired" too, and keeps the target's rejections.
RETIRING = ("merged", "retired")


class NameTakenError(Exception):
    """Two categories of a group would have the same name."""

    def __init__(self, name: str) -> None:
        self.name = name


class GroupRow(NamedTuple):
    id: int
    name: str
    kind: GroupKind

    @property
    def exclusive(self) -> bool:
        return self.kind == "exclusive"


class Merge(NamedTuple):
    action: int
    category: int
    into: int


@dataclass(frozen=True)
class Catalogue:
    """A group's categories. Ids survive renaming and are never reused."""

    group: GroupRow
    names: dict[int, str]  # of the categories that exist now, oldest first
    survivors: dict[int, int]  # from each current or merged category to the current one that has its members
    merges: tuple[Merge, ...] = ()  # those that stand, oldest first

    def find(self, name: str) -> int | None:
        wanted = clean_name(name)
        return next((id for id, known in self.names.items() if known == wanted), None)

    def id_of(self, name: str) -> int:
        if (id := self.find(name)) is None:
            cause = f"There is no category {name!r} in the group {self.group.name!r}."
            if hint := _suggest(name, self.names.values()):
                raise NotFoundError(f"{cause} {hint}")
            raise NotFoundError(cause, in_terminal="`docman categories` lists them.")
        return id


_GROUP = select(groups).where(groups.c.name == bindparam("name"))
_CATEGORIES = (
    select(*categories.c["id", "name", "retired", "merged_into"])
    .where(categories.c.group_id == bindparam("group"))
    .order_by(categories.c.id)
)
_MERGES = (
    select(*category_changes.c["action_id", "category_id", "merged_into"])
    .join(actions)
    .where(category_changes.c.change == "merged", stands)
    .order_by(category_changes.c.action_id)
)


def clean_name(name: str) -> str:
    """A category's or group's name as it is stored."""
    cleaned = unicodedata.normalize("NFC", " ".join(name.split())) if isinstance(name, str) else ""
    has_control_codes = any(unicodedata.category(character) in ("Cc", "Cs") for character in cleaned)
    if has_control_codes or not 0 < len(cleaned) <= LONGEST_NAME:
        raise InputError(
            f"{name!r:.60} cannot be a name. Use 1 to {LONGEST_NAME} characters of text, without control codes."
        )
    return cleaned


def nearly_same(name: str, others: Iterable[str]) -> str | None:
    """The one of `others` that `name` may be a misspelling of."""
    by_folded = {other.casefold(): other for other in others}
    close = difflib.get_close_matches(name.casefold(), by_folded, 1, cutoff=0.8)
    return by_folded[close[0]] if close else None


def _suggest(name: str, others: Iterable[str]) -> str | None:
    close = nearly_same(name, others)
    return f"Did you mean {close!r}?" if close else None


def all_groups(db: Connection) -> list[GroupRow]:
    return [GroupRow(*row) for row in db.execute(select(groups).order_by(groups.c.id))]


def get_group(db: Connection, name: str) -> GroupRow:
    if row := db.execute(_GROUP, {"name": clean_name(name)}).first():
        return GroupRow(*row)
    names = [group.name for group in all_groups(db)]
    hint = _suggest(name, names) or f"There are: {names}."
    raise NotFoundError(f"There is no group {name!r}. {hint}")


def ensure_group(db: Connection, name: str, kind: GroupKind | None = None) -> GroupRow:
    """The group of that name, created if need be; exclusive unless `kind` says otherwise."""
    name = clean_name(name)
    if db.execute(_GROUP, {"name": name}).first() is None:
        db.execute(insert(groups).values(name=name, kind=kind or "exclusive"))
    group = get_group(db, name)
    if kind not in (None, group.kind):
        raise InputError(
            f"The group {name!r} is of the kind {group.kind!r}, not {kind!r}. Choose another name."
        )
    return group


def delete_group(db: Connection, name: str) -> None:
    """Delete a group that holds nobody's work. Questions that were only put go with it."""
    group = get_group(db, name)
    if group.name in (DEFAULT_GROUP, TAGS):
        raise InputError(f"Every collection has the group {group.name!r}, so it cannot be deleted.")
    try:
        db.execute(delete(offers).where(offers.c.group_id == group.id, offers.c.skipped_by.is_(None)))
        db.execute(delete(groups).where(groups.c.id == group.id))
    except IntegrityError:
        raise InputError(
            f"The group {group.name!r} has a history, so it stays. Delete its categories instead."
        ) from None


def catalogue(db: Connection, group: GroupRow) -> Catalogue:
    rows = db.execute(_CATEGORIES, {"group": group.id}).all()
    names = {id: name for id, name, retired, _ in rows if not retired}
    merged = {id: target for id, _, _, target in rows if target is not None}
    survivors = {}
    for id, *_ in rows:
        survivor = id
        while survivor in merged:
            survivor = merged[survivor]
        if survivor in names:
            survivors[id] = survivor
    merges = [Merge(*row) for row in db.execute(_MERGES)] if merged else []
    return Catalogue(group, names, survivors, tuple(merge for merge in merges if merge.category in merged))


def create(db: Connection, group: GroupRow, name: str, action: int | None) -> int:
    """Add a category. Undoing `action` takes it away again, unless something else has come to need it."""
    new = insert(categories).values(
        group_id=group.id, name=clean_name(name), retired=False, pinned=action is None
    )
    id: int = db.execute(new.returning(categories.c.id)).scalar_one()
    if action is not None:
        _record_change(db, action, id, "created")
    return id


def ensure_pinned(db: Connection, group: GroupRow, name: str) -> int:
    """The category of that name, created if need be. It is pinned: undoing its first label will not remove it."""
    if (id := catalogue(db, group).find(name)) is None:
        return create(db, group, name, None)
    db.execute(update(categories).where(categories.c.id == id).values(pinned=True))
    return id


def rename(db: Connection, action: int, id: int, name: str) -> None:
    _record_change(db, action, id, "renamed", new_name=clean_name(name))
    replay(db, [id])


def retire(db: Connection, action: int, id: int, *, merged_into: int | None = None) -> None:
    """Delete a category, or merge it into another. Its labels stay in the history."""
    _record_change(db, action, id, "retired" if merged_into is None else "merged", merged_into=merged_into)
    replay(db, [id])


def _record_change(
    db: Connection,
    action: int,
    id: int,
    change: str,
    *,
    new_name: str | None = None,
    merged_into: int | None = None,
) -> None:
    name = db.execute(select(categories.c.name).where(categories.c.id == id)).scalar_one()
    result = {"new_name": new_name or name, "merged_into": merged_into}
    db.execute(
        insert(category_changes).values(
            action_id=action, category_id=id, change=change, old_name=name, **result
        )
    )


def replay(db: Connection, ids: Iterable[int]) -> None:
    """Give categories the name and the state that their standing changes lead to."""
    for id in sorted(ids):
        query = select(category_changes, stands.label("stands")).join(actions)
        query = query.where(category_changes.c.category_id == id).order_by(category_changes.c.id)
        changes = db.execute(query).all()
        if not changes:  # a session, a host or a dump made it as it is
            continue
        standing = [change for change in changes if change.stands]
        names = [changes[0].old_name, *(one.new_name for one in standing if one.change == "renamed")]
        ending = next((change for change in standing if change.change in RETIRING), None)
        state = {
            "name": names[-1],
            "retired": ending is not None or not (standing or _is_needed(db, id)),
            "merged_into": ending.merged_into if ending else None,
        }
        try:
            db.execute(update(categories).where(categories.c.id == id).values(state))
        except IntegrityError:
            raise NameTakenError(names[-1]) from None


def _is_needed(db: Connection, category: int) -> bool:
    """Whether a category must stay although the step that created it is undone."""
    uses = [
        exists().where(condition, table.c.action_id == actions.c.id, stands)
        for table, condition in (
            (labels, (labels.c.category_id == category) & (labels.c.verdict != "cleared")),
            (acceptances, acceptances.c.category_id == category),
            (descriptions, descriptions.c.category_id == category),
            (category_changes, category_changes.c.merged_into == category),
        )
    ]
    return any(db.execute(select(categories.c.pinned, *uses).where(categories.c.id == category)).one())
