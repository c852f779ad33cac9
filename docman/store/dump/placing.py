"""Give a dump's groups, categories and actions their places in a collection."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from sqlalchemy import Connection, func, insert, select

from docman.errors import InputError
from docman.store import categories, history, schema
from docman.store.categories import Catalogue, GroupRow
from docman.store.dump import records
from docman.store.sql import insert_rows


class Placement:
    """Maps a dump's numbers to this collection's ids, and creates the groups and categories that it lacks."""

    def __init__(
        self, db: Connection, dump: records.Dump, keys: Mapping[int, int], who: str, summary: str
    ) -> None:
        self._db, self._dump, self._who, self._summary = db, dump, who, summary
        self.keys = keys
        self.groups = {group.number: self._group(group) for group in dump.group}
        self.categories: dict[int | None, int | None] = {None: None}
        self.new_categories = 0
        self.catalogues = {number: self._place_categories(number) for number in self.groups}

    @cached_property
    def restore_action(self) -> int:
        """The action that everything applied is part of. It is begun on first use, so a repeat leaves none."""
        return history.begin(self._db, self._who, "restore", self._summary)

    def current_category(self, category: int) -> tuple[Catalogue, int] | None:
        """The group and id of the category that a dumped one now is; None if it was deleted."""
        id = self.categories[category]
        for known in self.catalogues.values():
            if id is not None and id in known.survivors:
                return known, known.survivors[id]
        return None

    def copy_actions(self, numbers: Iterable[int]) -> dict[int, int]:
        """Store these actions, in their order and under their own authors and times. Returns their ids."""
        wanted = set(numbers)
        if not wanted:
            return {}
        whole = self.restore_action
        last = self._db.execute(select(func.max(schema.actions.c.id))).scalar_one()
        chosen = [action for action in self._dump.action if action.number in wanted]
        ids = {action.number: last + place for place, action in enumerate(chosen, 1)}
        rows = [(ids[action.number], *action[1:], whole) for action in chosen]
        insert_rows(self._db, schema.actions, "id kind summary who at part_of", rows)
        return ids

    def _group(self, group: records.Group) -> GroupRow:
        name = categories.clean_name(group.name)
        if any(known.name == name and known.kind != group.kind for known in categories.all_groups(self._db)):
            raise InputError(
                f"The group {name!r} is of the kind {group.kind!r} in the dump, but not here. "
                "Apply the dump to a collection without that group."
            )
        return categories.ensure_group(self._db, name, group.kind)

    def _place_categories(self, group_number: int) -> Catalogue:
        group = self.groups[group_number]
        dumped = [category for category in self._dump.category if category.group == group_number]
        current = self._place_current(group, [one for one in dumped if not one.retired])
        retired = self._place_retired(group, [one for one in dumped if one.retired], current)
        for number, id in (current | retired).items():
            self.categories[number] = id
        return categories.catalogue(self._db, group)

    def _place_current(self, group: GroupRow, dumped: list[records.Category]) -> dict[int, int]:
        """Categories are matched by name."""
        id_by_name = {name: id for id, name in categories.catalogue(self._db, group).names.items()}
        ids = {}
        for category in dumped:
            name = categories.clean_name(category.name)
            if name not in id_by_name:
                id_by_name[name] = categories.create(self._db, group, name, self.restore_action)
                self.new_categories += 1
            ids[category.number] = id_by_name[name]
        return ids

    def _place_retired(
        self, group: GroupRow, dumped: list[records.Category], current: Mapping[int, int]
    ) -> dict[int, int]:
        """Deleted and merged categories are needed too: a label in one may have replaced an earlier label."""
        table = schema.categories
        survivors = categories.catalogue(self._db, group).survivors
        query = select(table.c.id, table.c.name).where(table.c.group_id == group.id, table.c.retired)
        unmatched = {id: (name, survivors.get(id)) for id, name in self._db.execute(query)}
        ids = {}
        for category in dumped:
            into = None if category.merged_into is None else current.get(category.merged_into)
            id = next((id for id, found in unmatched.items() if found == (category.name, into)), None)
            if id is None:
                new = insert(table).values(
                    group_id=group.id, name=category.name, retired=True, merged_into=into, pinned=False
                )
                id = self._db.execute(new.returning(table.c.id)).scalar_one()
            unmatched.pop(id, None)
            ids[category.number] = id
        return ids
