"""Give a dump's groups, categories and actions their places in a collection."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from sqlalchemy import Connection, func, insert, select

from docman.errors import InputError
from docman.store import categories, history, schema
from docman.store.categories import Catalogue, GroupRow
from docman.store.dump import records
from docman.store.sql import insert_rows


class Places:
    """From a dump's numbers to this collection's ids, creating what is missing."""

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
    def restoring(self) -> int:
        """The one action that undoes it all. A dump that brings nothing new leaves none."""
        return history.begin(self._db, self._who, "restore", self._summary)

    def living(self, category: int) -> tuple[Catalogue, int] | None:
        """The group and id of the category that a dumped one now is; None if it was deleted."""
        id = self.categories[category]
        holders = (known for known in self.catalogues.values() if id in known.survivors)
        return next(((known, known.survivors[id]) for known in holders if id is not None), None)

    def copy_actions(self, numbers: Iterable[int]) -> dict[int, int]:
        """Store these actions, in their order and under their own authors and times."""
        wanted = set(numbers)
        if not wanted:
            return {}
        whole, last = self.restoring, self._db.execute(select(func.max(schema.actions.c.id))).scalar_one()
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

    def _place_categories(self, number: int) -> Catalogue:
        group, table = self.groups[number], schema.categories
        dumped = {category.number: category for category in self._dump.category if category.group == number}
        known = categories.catalogue(self._db, group)
        ids = {name: id for id, name in known.names.items()}
        for category in dumped.values():
            if not category.retired:
                if (name := categories.clean_name(category.name)) not in ids:
                    ids[name] = categories.create(self._db, group, name, self.restoring)
                    self.new_categories += 1
                self.categories[category.number] = ids[name]
        heirs = {number: self.categories[number] for number in self.categories.keys() & dumped.keys()}

        # Deleted and merged categories come too: a label in one has replaced an earlier label.
        retired = select(table.c.id, table.c.name).where(table.c.group_id == group.id, table.c.retired)
        spare = {id: (name, known.survivors.get(id)) for id, name in self._db.execute(retired)}
        for category in dumped.values():
            if category.retired:
                into = heirs.get(category.merged_into)
                id = next((id for id, found in spare.items() if found == (category.name, into)), None)
                if id is None:
                    new = insert(table).values(
                        group_id=group.id, name=category.name, retired=True, merged_into=into, pinned=False
                    )
                    id = self._db.execute(new.returning(table.c.id)).scalar_one()
                spare.pop(id, None)
                self.categories[category.number] = id
        return categories.catalogue(self._db, group)
