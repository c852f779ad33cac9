"""Labels, categories, groups and the history."""

from collections.abc import Iterable

from docman.collection.base import CollectionBase
from docman.errors import InputError
from docman.labels import labeling
from docman.store import categories, history
from docman.types import Action, Category, Group, GroupKind, Label, Labeled
from docman.workspace.arguments import check_limit


class LabelMethods(CollectionBase):
    def label(self, ids: Iterable[str], category: str | None, *, group: str | None = None) -> Labeled:
        """Put documents in a category, which is created on first use; None means none of these."""
        return labeling.decide(self._workspace, ids, "none" if category is None else "is", category, group)

    def reject(self, ids: Iterable[str], category: str, *, group: str | None = None) -> Labeled:
        """Say that documents are not in a category."""
        return labeling.decide(self._workspace, ids, "is not", category, group)

    def unlabel(self, ids: Iterable[str], category: str | None = None, *, group: str | None = None) -> int:
        """Take back the documents' labels on one category, or on all. Returns how many had any."""
        return labeling.unlabel(self._workspace, ids, category, group)

    def labels(self, ids: Iterable[str] | None = None, *, group: str | None = None) -> list[Label]:
        """The labels that stand, removed documents' too: in every group unless one is named."""
        return labeling.standing(self._workspace, ids, group)

    def undo(self) -> Action:
        """Revert the caller's own last action, whole, and return it."""
        with self._workspace.database.write() as db:
            return history.undo_last(db, self._workspace.who)

    def history(self, limit: int | None = 20, *, offset: int = 0) -> list[Action]:
        """Everyone's actions, latest first."""
        check_limit(limit)
        check_limit(offset, "offset")
        with self._workspace.database.read() as db:
            return history.recent(db, limit, offset)

    def categories(self, *, group: str | None = None) -> list[Category]:
        """A group's categories, oldest first."""
        return labeling.list_categories(self._workspace, group)

    def rename_category(self, category: str, new_name: str, *, group: str | None = None) -> None:
        labeling.rename(self._workspace, category, new_name, group)

    def merge_category(self, category: str, into: str, *, group: str | None = None) -> None:
        """Move a category's members to another, and drop it."""
        labeling.merge(self._workspace, category, into, group)

    def delete_category(self, category: str, *, group: str | None = None) -> None:
        """Drop a category and its labels. `undo` brings both back."""
        labeling.delete(self._workspace, category, group)

    def groups(self) -> list[Group]:
        with self._workspace.database.read() as db:
            return [Group(group.name, group.kind) for group in categories.all_groups(db)]

    def create_group(self, name: str, kind: GroupKind = "exclusive") -> Group:
        """Add a group, unless it is there. Labelling in an unknown group creates an exclusive one."""
        if kind not in ("exclusive", "tags"):
            raise InputError(f"A group's kind is 'exclusive' or 'tags', not {kind!r}.")
        with self._workspace.database.write() as db:
            return Group(categories.ensure_group(db, name, kind).name, kind)
