"""Keyword search over a collection."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, get_args

import numpy as np

from docman.arrays import Floats, Mask
from docman.errors import InputError, QueryError
from docman.search import dating, filtering, passages, ranking, spelling, syntax, tree
from docman.search.evaluate import Evaluator, Result
from docman.search.fields import LABEL_FIELDS, Fields
from docman.search.index import Index
from docman.store import Connection, categories, documents
from docman.types.documents import Hit, Hits, Passage, Sort
from docman.workflow.finding.filters import filter_slots
from docman.workspace import Workspace
from docman.workspace.arguments import check_limit

if TYPE_CHECKING:
    from docman.space.snapshot import Snapshot

_SEARCHED_FOR_SNIPPET = 2_000_000  # characters
_NO_FIELDS = Fields.of([], [])


@dataclass
class _Evaluation:
    db: Connection
    index: Index
    result: Result
    highlighted_words: frozenset[str]
    unknown_words: list[str]
    hints: tuple[str, ...]


def search(
    workspace: Workspace, query: str, limit: int | None, offset: int = 0, sort: Sort = "relevance"
) -> Hits:
    check_limit(limit)
    check_limit(offset, "offset")
    if sort not in get_args(Sort):
        raise InputError(f"Hits cannot be sorted by {sort!r}. Use one of: {', '.join(get_args(Sort))}.")
    page_end = None if limit is None else offset + limit
    with _evaluate(workspace, query) as found:
        db, result = found.db, found.result
        if sort == "relevance":
            ranked = ranking.by_score(result, page_end)
        else:
            ranked = ranking.by_date(
                result, dating.all_dates(db, found.index).first, oldest_first=sort == "oldest"
            )
        slots = ranked[offset:page_end].tolist()
        shown = documents.shown(db, "slot", slots, _SEARCHED_FOR_SNIPPET)
        suggestion = spelling.respelt(db, found.index, query, found.unknown_words)
    hits = []
    for slot, score in zip(slots, result.scores[slots].tolist(), strict=True):
        id, title, text = shown[slot]
        hits.append(Hit(id, title, score, partial(passages.snippet, text, found.highlighted_words)))
    return Hits(hits, int(np.count_nonzero(result.mask)), found.hints, suggestion)


def highlighted(workspace: Workspace, id: str, query: str) -> Passage:
    with _evaluate(workspace, query) as found:
        (document,) = documents.whole(found.db, documents.keys_of(found.db, [id])).values()
    return passages.marked(document.text, found.highlighted_words)


def wanted_words(workspace: Workspace, query: str) -> frozenset[str]:
    """The collection's words that a query's hits highlight."""
    with _evaluate(workspace, query) as found:
        return found.highlighted_words


def matching_keys(workspace: Workspace, query: str) -> list[int]:
    """The keys of all documents that match, best first."""
    with _evaluate(workspace, query) as found:
        slots, keys = documents.slots_and_keys(found.db)
    matching: list[int] = keys[np.searchsorted(slots, ranking.by_score(found.result, None))].tolist()
    return matching


def matching_rows(
    workspace: Workspace, snapshot: "Snapshot", query: str, *, ignore_words: bool = False
) -> tuple[Mask, Floats]:
    """For each row of a snapshot, whether it matches, and its BM25 score."""
    with _evaluate(workspace, query, ignore_words=ignore_words) as found:
        return found.result.mask[snapshot.slots], found.result.scores[snapshot.slots]


def filter_part(workspace: Workspace, query: str) -> str:
    """The filters that every hit of a query must pass, as a query. Empty if there are none."""
    return tree.filter_part(syntax.parse(query, _fields(workspace, query).meanings).tree)


def depends_on_labels(workspace: Workspace, query: str) -> bool:
    """Whether a query's hits can change with an answer."""
    known = _fields(workspace, query)
    leaves = tree.leaves(syntax.parse(query, known.meanings).tree)
    return any(isinstance(leaf, tree.Filter) and _is_by_labels(leaf, known) for leaf in leaves)


def _is_by_labels(wanted: tree.Filter, known: Fields) -> bool:
    return wanted.field in LABEL_FIELDS or wanted.field in known.groups


def _fields(workspace: Workspace, query: str) -> Fields:
    if ":" not in query:
        return _NO_FIELDS
    with workspace.database.read() as db:
        return Fields.of(documents.field_names(db), [group.name for group in categories.all_groups(db)])


@contextmanager
def _evaluate(workspace: Workspace, query: str, *, ignore_words: bool = False) -> Iterator[_Evaluation]:
    """Run a query, and keep its transaction open so that the hits are read from the same state."""
    known = _fields(workspace, query)
    parsed = syntax.parse(query, known.meanings)
    # These filters may have to train a model first, which must not happen inside the transaction.
    by_labels = {
        leaf: filter_slots(workspace, leaf, known)
        for leaf in tree.leaves(parsed.tree)
        if isinstance(leaf, tree.Filter) and _is_by_labels(leaf, known)
    }
    with workspace.database.read() as db:
        index = workspace.indexes.index(db)

        def passing(wanted: tree.Filter) -> Mask:
            mask = filtering.passing(db, index, known, wanted)
            if wanted in by_labels:
                mask[by_labels[wanted]] = True
            return mask

        evaluator = Evaluator(db, index, parsed.tree, passing, ignore_words=ignore_words)
        if (result := evaluator.evaluate()) is None:
            raise QueryError("The query has no words. Only letters and digits can be searched for.", query, 0)
        words = frozenset(evaluator.highlighted_words)
        yield _Evaluation(db, index, result, words, evaluator.unknown_words, parsed.hints)
