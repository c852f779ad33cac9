"""Tell when a missing tag, or an empty field, is a person's "no".

It is on a document that a person has sorted, provided that people keep the value up: they do if the documents
most like those that have it also have it. That holds in a tidy archive, and fails where a few examples were
tagged and their like was not.
"""

from collections.abc import Mapping

import numpy as np

from docman.arrays import Floats, Integers, Mask, dense
from docman.labels import copies
from docman.store import history, hosts
from docman.store.labels import Change, Ledger
from docman.sync.taxonomy import Taxonomy
from docman.types.mirror import Mark, Mirror
from docman.workspace import Workspace

_LATEST = 1000  # sorted documents that are compared; more would swell the labels and teach little
_FEWEST_SORTED = 10
_FEWEST_EXAMPLES = 3
_NEIGHBOURS = 3
_KEPT_UP = 0.75  # see `_upkeep`


def learn(workspace: Workspace, who: str, mirrors: Mapping[int, Mirror], taxonomy: Taxonomy) -> int:
    """Record as labels, in the name of `who`, the noes that are new. Returns their number."""
    finished = [
        key for key, one in sorted(mirrors.items()) if not one.inbox and Mark.PERSON in one.marks.values()
    ]
    if len(finished) < _FEWEST_SORTED:
        return 0
    snapshot = workspace.snapshot()
    rows = snapshot.rows_of(finished[-_LATEST:])
    rows = rows[(rows >= 0) & (snapshot.original[rows] == rows)]
    if len(rows) < _FEWEST_SORTED:  # once copies are left out
        return 0
    documents = [mirrors[key] for key in snapshot.keys[rows].tolist()]
    later_copies = {original: later for original, *later in snapshot.copy_keys}
    terms = snapshot.space.terms[rows]
    cosines = dense(terms @ terms.T)
    np.fill_diagonal(cosines, -1)

    # Whatever their words, documents of one type or from one sender are each other's nearest neighbours.
    shared = {
        field: _share_a_value(documents, field)
        for field in taxonomy.catalogues
        if taxonomy.is_exclusive(field)
    }

    recorded = 0
    for field, known in taxonomy.catalogues.items():
        likeness = cosines + sum(same for other, same in shared.items() if other != field)
        changes = _noes(
            documents, later_copies, likeness, field, workspace.ledger(known.group.name), taxonomy
        )
        if not changes:
            continue
        with workspace.database.write() as db:
            # What a person has undone or cleared is not said again.
            said = hosts.ever_labeled(db, known.group.id, {change.key for change in changes})
            if changes := [change for change in changes if (change.key, change.category) not in said]:
                summary = f"{len(changes):,} left unset: {field} as people keep it in {who}"
                copies.record(db, history.begin(db, who, "label", summary), known, changes, origin="host")
        recorded += len(changes)
    return recorded


def _share_a_value(documents: list[Mirror], field: str) -> Mask:
    """For each pair of different documents, whether they have the same value in an exclusive field."""
    values = np.array([next((str(key.id) for key in one.present(field)), "") for one in documents])
    same = (values[:, None] == values) & (values != "")
    np.fill_diagonal(same, False)
    return np.asarray(same)


def _noes(
    documents: list[Mirror],
    later_copies: Mapping[int, list[int]],
    likeness: Floats,
    field: str,
    ledger: Ledger,
    taxonomy: Taxonomy,
) -> list[Change]:
    copy_sets = [[one.document, *later_copies.get(one.document, [])] for one in documents]
    members = [_categories_of_any(keys, ledger) for keys in copy_sets]
    is_open = np.array([_may_be_completed(keys, ledger) for keys in copy_sets], bool)
    # A question that is still open must be answered by the person.
    review_tag = taxonomy.review_key(field)
    is_open &= np.array(
        [not review_tag or one.marks.get(review_tag) is not Mark.REVIEW for one in documents], bool
    )
    if ledger.group.exclusive:
        is_open &= np.array([not one.present(field) for one in documents], bool)
        chosen = is_open & _left_unset(np.array([bool(some) for some in members], bool), likeness)
        return [Change(documents[at].document, "none") for at in np.flatnonzero(chosen)]
    marked = [{taxonomy.synced.get(key) for key in one.marks} for one in documents]
    changes = []
    for tag in sorted({category for key, category in taxonomy.synced.items() if key.field == field}):
        chosen = is_open & _left_unset(np.array([tag in some for some in members], bool), likeness)
        lacking = [documents[at].document for at in np.flatnonzero(chosen) if tag not in marked[at]]
        changes += [Change(key, "is not", tag) for key in lacking]
    return changes


def _categories_of_any(keys: list[int], ledger: Ledger) -> set[int]:
    """A value that one exact copy has is not missing from the others on purpose."""
    decided = [ledger.decisions[key] for key in keys if key in ledger.decisions]
    return {category for decision in decided for category in decision.members}


def _may_be_completed(keys: list[int], ledger: Ledger) -> bool:
    """Whether the host may add noes to the labels of the first of these exact copies."""
    if own := ledger.decisions.get(keys[0]):
        return own.origin == "host"  # and not last labelled in docman
    # Labels that it shares with a copy are completed there, if at all.
    return not any(key in ledger.decisions for key in keys)


def _left_unset(has: Mask, likeness: Floats) -> Mask:
    """Which documents, in order of arrival, lack a value on purpose."""
    unset = np.zeros(len(has), bool)
    if np.count_nonzero(has) < _FEWEST_EXAMPLES or has.all():
        return unset
    # People may have begun to use the value at some point, and not gone back.
    first_use = int(has.argmax())
    start = 0 if _upkeep(has, likeness) >= _KEPT_UP else first_use
    since, among = has[start:], likeness[start:, start:]
    if _upkeep(since, among) >= _KEPT_UP:
        lacking = start + np.flatnonzero(~since)
        neighbours_have = since[_nearest(among[~since], _NEIGHBOURS)]
        # It may have been forgotten where all the neighbours have it or, before its first use, where one has.
        unset[lacking] = ~np.where(
            lacking < first_use, neighbours_have.any(axis=1), neighbours_have.all(axis=1)
        )
    return unset


def _upkeep(has: Mask, likeness: Floats) -> float:
    """The share of a value's nearest neighbours that have it too. Only the closer half of them counts."""
    own = likeness[has]
    nearest = _nearest(own, min(_NEIGHBOURS, len(own) - 1))
    closeness = np.take_along_axis(own, nearest, axis=1)
    return float(has[nearest[closeness >= np.median(closeness)]].mean())


def _nearest(likeness: Floats, count: int) -> Integers:
    return np.argpartition(likeness, -count, axis=1)[:, -count:]
