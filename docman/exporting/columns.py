"""The columns in which an export states what was decided: every group's, and who said what.

A column that can hold a guess has a status column beside it, or a name that says so. `importing/exported.py`
reads these marks, so that no guess comes back as a label.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

from docman.exporting.outcomes import Outcome, Outcomes
from docman.importing.exported import GUESSED_PREFIX, STATUS_SUFFIX
from docman.labels.opinions import as_opinions
from docman.readers.fields import field_name
from docman.readers.tables import ASREVIEW_COLUMNS
from docman.store import categories, conflicts, documents, opinions
from docman.store.categories import Catalogue
from docman.types.labels import DEFAULT_GROUP
from docman.workspace import Workspace

# ASReview would take any of these for its decisions.
RESERVED = frozenset({"label", "include", "abstract", *ASREVIEW_COLUMNS})
_OWN = (
    "id",
    "title",
    "category",
    "status",
    "decided_by",
    "opinions",
    "agreement",
    "source",
    "text",
    "metadata",
)

Cells = tuple[Any, ...]


class _Block(NamedTuple):
    """Some columns, and their cells for a document's key."""

    names: tuple[str, ...]
    cells: Callable[[int], Cells]


class DecisionColumns:
    """Making this may train models, so it must happen outside any transaction."""

    def __init__(self, workspace: Workspace, group: str | None, category: str | None) -> None:
        with workspace.database.read() as db:
            catalogues = [categories.catalogue(db, row) for row in categories.all_groups(db)]
        in_use = [known for known in catalogues if known.names]
        self._main = Outcomes(workspace, group or _main_group(in_use, category))
        known = self._main.catalogue
        is_chosen = bool(group or category) or known.group.name == DEFAULT_GROUP
        only = next(iter(known.names)) if is_chosen and len(known.names) == 1 else None
        self._screened = known.id_of(category) if category else only
        self.screened_for = None if self._screened is None else known.names[self._screened]
        self._has_row_per_tag = is_chosen and self._screened is None

        self._blocks: list[_Block] = []
        taken = {*_OWN, *RESERVED}
        for other in in_use:
            if other.group != known.group:
                self._blocks.append(_group_block(Outcomes(workspace, other.group.name), taken))
            elif not is_chosen:
                self._blocks.append(_group_block(self._main, taken))
        if (screened := self._screened) is not None:
            self._blocks.append(_Block(("included",), lambda key: (self._main.included(key, screened),)))
        if block := _opinion_block(workspace, in_use):
            self._blocks.append(block)
        self.names = [*Outcome._fields, *(name for block in self._blocks for name in block.names)]

    def rows(self, key: int) -> list[Cells]:
        """A document's cells: once or, in a chosen group of tags, once for each of its tags."""
        outcomes = self._main.of(key)
        if len(outcomes) > 1 and not self._has_row_per_tag:
            outcomes = (next((one for one in outcomes if one.category == self.screened_for), outcomes[0]),)
        others: Cells = ()
        for block in self._blocks:
            others += block.cells(key)
        return [outcome + others for outcome in outcomes]


def _main_group(in_use: Iterable[Catalogue], category: str | None) -> str:
    """The group for the column `category`: the first that has the wanted category, or any at all."""
    having = (known for known in in_use if not category or known.find(category) is not None)
    return next((known.group.name for known in having), DEFAULT_GROUP)


def _group_block(outcomes: Outcomes, taken: set[str]) -> _Block:
    exclusive = outcomes.catalogue.group.exclusive

    def names(name: str) -> tuple[str, ...]:
        marked = (name, name + STATUS_SUFFIX, f"{name}_decided_by")
        return marked if exclusive else (*marked, GUESSED_PREFIX + name)

    name = field_name(outcomes.name) or "group"
    while not taken.isdisjoint(names(name)):
        name = f"group_{name}"
    taken.update(names(name))
    if exclusive:
        return _Block(names(name), lambda key: outcomes.of(key)[0])
    tag_cells = cache(_tag_cells)
    return _Block(names(name), lambda key: tag_cells(outcomes.of(key)))


def _tag_cells(outcomes: tuple[Outcome, ...]) -> Cells:
    """The tags that people gave, and apart from them those that were accepted unread or filed."""
    settled = [one for one in outcomes if one.category and one.is_settled]
    given = [one for one in settled if one.status == "labeled"]
    return (
        tuple(one.category for one in given),
        "labeled" if given else None,
        given[0].decided_by if given else None,
        tuple(one.category for one in settled if one not in given),
    )


def _opinion_block(workspace: Workspace, in_use: Iterable[Catalogue]) -> _Block | None:
    """For documents that several people have labelled: who said what, and whether they agreed."""
    said: dict[int, tuple[str, ...]] = {}
    disputed: set[int] = set()
    settled: set[int] = set()
    with workspace.database.read() as db:
        for known in in_use:
            voices = opinions.voices(db, known, opinions.keys_labeled_by_several(db, known.group.id))
            where = "" if known.group.name == DEFAULT_GROUP else f" (in {known.group.name})"
            for id, (key, heard) in zip(documents.ids_of(db, list(voices)), voices.items(), strict=True):
                if len(heard.latest) > 1:
                    said[key] = (
                        *said.get(key, ()),
                        *(one.line + where for one in as_opinions(id, heard, known)),
                    )
                    if opinions.have_differed(heard, exclusive=known.group.exclusive):
                        settled.add(key)
            disputed |= {conflict.key for conflict in conflicts.current(db, known)}

    def cells(key: int) -> Cells:
        if key not in said:
            return (), None
        return said[key], "conflict" if key in disputed else "settled" if key in settled else "agreed"

    return _Block(("opinions", "agreement"), cells) if said else None
