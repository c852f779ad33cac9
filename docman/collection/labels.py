"""Labels, categories and groups."""

from collections.abc import Iterable, Mapping

from docman.collection.base import CollectionBase
from docman.errors import InputError
from docman.labels import category_editing, labeling, opinions
from docman.store import categories
from docman.types import (
    Agreement,
    Category,
    CategoryChange,
    Described,
    Disagreement,
    Group,
    GroupKind,
    Label,
    Labeled,
    Opinion,
    Verdict,
)


class LabelMethods(CollectionBase):
    def label(
        self,
        ids: Iterable[str],
        category: str | None,
        *,
        group: str | None = None,
        settle: bool = False,
        thread: bool = False,
    ) -> Labeled:
        """Put documents in a category, which is created on first use; None means none of these.

        Contradicting another person opens a conflict. With `settle`, this label is the last word instead.
        With `thread`, it goes to every message in the threads of these messages.
        """
        verdict: Verdict = "none" if category is None else "is"
        ids = self._with_threads(ids) if thread else ids
        return labeling.decide(self._workspace, ids, verdict, category, group, settle=settle)

    def reject(
        self,
        ids: Iterable[str],
        category: str,
        *,
        group: str | None = None,
        settle: bool = False,
        thread: bool = False,
    ) -> Labeled:
        """Say that documents are not in a category."""
        ids = self._with_threads(ids) if thread else ids
        return labeling.decide(self._workspace, ids, "is not", category, group, settle=settle)

    def _with_threads(self, ids: Iterable[str]) -> list[str]:
        from docman.workflow.finding import mail_threads

        return mail_threads.with_threads(self._workspace, ids)

    def unlabel(self, ids: Iterable[str], category: str | None = None, *, group: str | None = None) -> int:
        """Take back the documents' labels on one category, or on all. Returns how many had any."""
        return labeling.unlabel(self._workspace, ids, category, group)

    def labels(self, ids: Iterable[str] | None = None, *, group: str | None = None) -> list[Label]:
        """The labels that stand, removed documents' too: in every group unless one is named."""
        return labeling.standing(self._workspace, ids, group)

    def opinions(self, ids: Iterable[str] | None = None, *, group: str | None = None) -> list[Opinion]:
        """What each person said of some documents, or of all, whether or not it stands."""
        return opinions.opinions(self._workspace, ids, group)

    def conflicts(self, *, group: str | None = None) -> list[Disagreement]:
        """The documents on which people disagree, until someone settles it. Oldest first."""
        return opinions.conflicts(self._workspace, group)

    def agreement(self, category: str | None = None, *, group: str | None = None) -> list[Agreement]:
        """How often each pair of people agreed, on one category or on the whole group."""
        return opinions.agreement(self._workspace, category, group)

    def categories(self, *, group: str | None = None) -> list[Category]:
        """A group's categories, oldest first."""
        return category_editing.listed(self._workspace, group)

    def describe(self, category: str, description: str = "", *, group: str | None = None) -> Described:
        """Create a category if need be. Its name and description guide sorting until labels outweigh them."""
        return self.describe_all({categories.clean_name(category): description}, group=group)

    def describe_all(self, descriptions: Mapping[str, str], *, group: str | None = None) -> Described:
        """Like `describe` for several categories, by name, as one step of the history."""
        return category_editing.describe(self._workspace, descriptions, group)

    def rename_category(self, category: str, new_name: str, *, group: str | None = None) -> CategoryChange:
        return category_editing.rename(self._workspace, category, new_name, group)

    def merge_category(
        self, category: str, into: str, *, group: str | None = None, dry_run: bool = False
    ) -> CategoryChange:
        """Move a category's members to another, and drop it. A dry run only counts the labels concerned."""
        return category_editing.merge(self._workspace, category, into, group, dry_run=dry_run)

    def delete_category(
        self, category: str, *, group: str | None = None, dry_run: bool = False
    ) -> CategoryChange:
        """Drop a category and its labels. `undo` brings both back. A dry run only counts them."""
        return category_editing.delete(self._workspace, category, group, dry_run=dry_run)

    def groups(self, *, having: str | None = None) -> list[Group]:
        """Every group, or those that have a category of the name `having`."""
        with self._workspace.database.read() as db:
            return [
                Group(group.name, group.kind)
                for group in categories.all_groups(db)
                if having is None or categories.catalogue(db, group).find(having) is not None
            ]

    def create_group(self, name: str, kind: GroupKind = "exclusive") -> Group:
        """Add a group, unless it is there. Labelling in an unknown group creates an exclusive one."""
        if kind not in ("exclusive", "tags"):
            raise InputError(f"A group's kind is 'exclusive' or 'tags', not {kind!r}.")
        with self._workspace.database.write() as db:
            return Group(categories.ensure_group(db, name, kind).name, kind)

    def delete_group(self, name: str) -> None:
        """Take away a group that has never been used."""
        with self._workspace.database.write() as db:
            categories.delete_group(db, name)
