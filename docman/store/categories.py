"""Groups and their categories."""

import difflib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, insert, select, update

from docman.errors import InputError, NotFoundError
from docman.store.schema import categories, category_changes, groups
from docman.types.labels import GroupKind

LONGEST_NAME = 200


class GroupRow(NamedTuple):
    id: int
    name: str
    kind: GroupKind

    @property
    def exclusive(self) -> bool:
        return self.kind == "exclusive"


@dataclass(frozen=True)
class Catalogue:
    """A group's categories. Ids survive renaming and are never reused."""

    group: GroupRow
    names: dict[int, str]  # of the categories that exist now, oldest first
    survivors: dict[int, int]  # from each current or merged category to the current one that has its members

    def find(self, name: str) -> int | None:
        wanted = clean_name(name)
        return next((id for id, known in self.names.items() if known == wanted), None)

    def id_of(self, name: str) -> int:
        if (id := self.find(name)) is None:
            hint = _suggest(name, self.names.values()) or "`docman categories` lists them."
            raise NotFoundError(f"There is no category {name!r} in the group {self.group.name!r}. {hint}")
        return id


_GROUP = select(groups).where(groups.c.name == bindparam("name"))
_CATEGORIES = (
    select(*categories.c["id", "name", "retired", "merged_into"])
    .where(categories.c.group_id == bindparam("group"))
    .order_by(categories.c.id)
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
    return Catalogue(group, names, survivors)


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
    _record_change(db, action, id, "renamed")
    db.execute(update(categories).where(categories.c.id == id).values(name=clean_name(name)))


def retire(db: Connection, action: int, id: int, *, merged_into: int | None = None) -> None:
    """Delete a category, or merge it into another. Its labels stay in the history."""
    _record_change(db, action, id, "retired")
    db.execute(update(categories).where(categories.c.id == id).values(retired=True, merged_into=merged_into))


def _record_change(db: Connection, action: int, id: int, change: str) -> None:
    name = select(categories.c.name).where(categories.c.id == id).scalar_subquery()
    db.execute(
        insert(category_changes).values(action_id=action, category_id=id, change=change, old_name=name)
    )
