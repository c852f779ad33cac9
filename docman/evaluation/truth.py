"""The true category of each document, from labels or from a column."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from docman.arrays import Integers
from docman.errors import InputError, NotEnoughLabelsError, NotFoundError
from docman.importing.labels import cell_names
from docman.labels.decisions import decided_rows
from docman.space.snapshot import Snapshot
from docman.store import documents
from docman.store.categories import clean_name, nearly_same
from docman.workspace import Workspace

NONE_OF_THESE = "(none of these)"
MOST_CATEGORIES = 500

Answers = dict[int, str | None]  # by row; None stands for none of the categories


@dataclass(frozen=True)
class Truth:
    """Ascending `rows` with their `classes`, which number `names`. None of these, if present, comes last."""

    rows: Integers
    classes: Integers
    names: list[str]
    has_none: bool
    is_tag: bool
    notes: list[str]


def read(
    workspace: Workspace, snapshot: Snapshot, column: str | None, group: str | None, category: str | None
) -> Truth:
    notes: list[str] = []
    category = None if category is None else clean_name(category)
    if column is None:
        answers = _from_labels(workspace, snapshot, group, category, notes)
    else:
        answers = _from_column(workspace, snapshot, column, category, notes)
    # A copy of a training example would be a free point in the test.
    one_row_per_text = {snapshot.original[row]: row for row in answers}
    distinct = {row: answers[row] for row in sorted(one_row_per_text.values())}
    if len(distinct) < len(answers):
        notes.append(f"Exact copies left out: {len(answers) - len(distinct):,}.")
    sizes = Counter(distinct.values())
    if lone := [name or NONE_OF_THESE for name, size in sizes.items() if size == 1]:
        notes.append(f"Left out for having only one document: {_some(lone)}.")
    names = sorted((name for name, size in sizes.items() if size > 1), key=lambda name: (name is None, name))
    if len(names) < 2:
        advice = "Label some with `docman review`, or name a column of true categories with --column."
        raise NotEnoughLabelsError(
            " ".join(
                [
                    "Evaluating needs two categories with two documents each, one to train on and one to test.",
                    *notes,
                    advice if column is None else f"Is {column!r} the right column?",
                ]
            )
        )
    if len(names) > MOST_CATEGORIES:
        raise InputError(
            f"There are {len(names):,} categories, and at most {MOST_CATEGORIES} can be evaluated together. "
            "Name another column, or one category with --category."
        )
    is_tag = category is not None and (column is not None or not workspace.ledger(group).group.exclusive)
    numbers = {name: number for number, name in enumerate(names)}
    rows = [row for row, name in distinct.items() if name in numbers]
    return Truth(
        rows=np.array(rows),
        classes=np.array([numbers[distinct[row]] for row in rows]),
        names=[name or NONE_OF_THESE for name in names],
        has_none=None in numbers,
        is_tag=is_tag,
        notes=notes,
    )


def _from_labels(
    workspace: Workspace, snapshot: Snapshot, group: str | None, category: str | None, notes: list[str]
) -> Answers:
    ledger = workspace.ledger(group)
    known, decisions = ledger.catalogue, decided_rows(snapshot, ledger).own
    if category is None and not ledger.group.exclusive:
        raise InputError("Each tag is judged alone. Name the one to evaluate with --category.")
    wanted = set(known.names) if category is None else {known.id_of(category)}
    answers: Answers = {}
    for row, decision in decisions.items():
        if members := decision.members & wanted:
            answers[row] = known.names[min(members)]
        elif (wanted and wanted <= decision.rejected) or (ledger.group.exclusive and decision.members):
            answers[row] = None
    if category is None and (partial := len(decisions) - len(answers)):
        notes.append(f"Documents left out because their labels only rule some categories out: {partial:,}.")
    return answers


def _from_column(
    workspace: Workspace, snapshot: Snapshot, column: str, category: str | None, notes: list[str]
) -> Answers:
    with workspace.database.read() as db:
        values = documents.field_values(db, _field(documents.field_names(db), column))
    row_by_slot = dict(zip(snapshot.slots.tolist(), range(len(snapshot)), strict=True))
    answers: Answers = {}
    several, seen = 0, set()
    for value, slots in values:
        names = _names(value, several=category is not None)
        seen |= names
        rows = [row_by_slot[slot] for slot in slots if slot in row_by_slot]
        if category is not None:
            answers |= dict.fromkeys(rows, category if category in names else None)
        elif len(names) == 1:
            answers |= dict.fromkeys(rows, names.pop())
        elif names:
            several += len(rows)
    if category is not None:
        if category not in seen:
            raise NotFoundError(
                f"No document has {category!r} in {column!r}. It holds {_some(sorted(seen))}."
            )
        # A document without the column does not have the category.
        return dict.fromkeys(np.flatnonzero(snapshot.alive).tolist()) | answers
    if several:
        notes.append(
            f"Documents left out for having several categories: {several:,}. --category judges one alone."
        )
    return answers


def _names(value: object, *, several: bool) -> set[str]:
    names = [] if value is None else cell_names(value, several)
    return {clean_name(str(name)) for name in names if str(name).strip()}


def _field(fields: list[str], column: str) -> str:
    """The metadata field that `column` names, whatever its case."""
    if column in fields:
        return column
    for field in fields:
        if field.casefold() == column.strip().casefold():
            return field
    close = nearly_same(column, fields)
    hint = f"Did you mean {close!r}?" if close else f"The documents have: {_some(fields) or 'none'}."
    raise NotFoundError(f"There is no column {column!r}. {hint}")


def _some(names: list[str], most: int = 8) -> str:
    """The first few names, for a message."""
    listed = ", ".join(name[:60] for name in names[:most])
    return f"{listed} and {len(names) - most:,} more" if len(names) > most else listed
