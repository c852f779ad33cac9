"""Keyword search over a collection."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from docman.errors import QueryError
from docman.search import fields, passages, syntax
from docman.search.evaluate import Evaluator, Result, leaf_text, leaves
from docman.store import Connection, documents
from docman.types.documents import Hit, Hits
from docman.workflow.finding.filters import FILTERS
from docman.workspace import Workspace
from docman.workspace.arguments import check_limit

if TYPE_CHECKING:
    from docman.space.snapshot import Snapshot

_SEARCHED_FOR_SNIPPET = 2_000_000  # characters


class _Evaluation(NamedTuple):
    db: Connection
    result: Result
    highlighted_words: frozenset[str]


def search(workspace: Workspace, query: str, limit: int | None, offset: int = 0) -> Hits:
    check_limit(limit)
    check_limit(offset, "offset")
    with _evaluate(workspace, query) as (db, result, highlighted_words):
        matching = np.flatnonzero(result.mask)
        page_end = None if limit is None else offset + limit
        slots = _ranked(matching, result.scores[matching], page_end)[offset:].tolist()
        shown = documents.shown(db, "slot", slots, _SEARCHED_FOR_SNIPPET)
    hits = (
        Hit(
            shown[slot].id,
            shown[slot].title,
            score,
            partial(passages.snippet, shown[slot].text, highlighted_words),
        )
        for slot, score in zip(slots, result.scores[slots].tolist(), strict=True)
    )
    return Hits(hits, len(matching))


def matching_keys(workspace: Workspace, query: str) -> list[int]:
    """The keys of all documents that match, best first."""
    with _evaluate(workspace, query) as (db, result, _):
        slots, keys = documents.slots_and_keys(db)
    matching = _ranked(np.flatnonzero(result.mask), result.scores[result.mask], None)
    found: list[int] = keys[np.searchsorted(slots, matching)].tolist()
    return found


def matching_rows(
    workspace: Workspace, snapshot: "Snapshot", query: str, *, ignore_words: bool = False
) -> tuple[NDArray[np.bool_], NDArray[np.float32]]:
    """For each row of a snapshot, whether it matches, and its BM25 score."""
    with _evaluate(workspace, query, ignore_words=ignore_words) as (_, result, _):
        return result.mask[snapshot.slots], result.scores[snapshot.slots]


def _ranked(slots: NDArray[np.intp], scores: NDArray[np.float32], count: int | None) -> NDArray[np.intp]:
    """Highest score first, and among equals the oldest, so that pages never overlap."""
    if count is not None and 0 < count < len(slots):
        cutoff = np.partition(scores, -count)[-count]
        contenders = scores >= cutoff
        slots, scores = slots[contenders], scores[contenders]
    return slots[np.argsort(-scores, kind="stable")[:count]]


@contextmanager
def _evaluate(workspace: Workspace, query: str, *, ignore_words: bool = False) -> Iterator[_Evaluation]:
    """Run a query, and keep its transaction open so that the hits are read from the same state."""
    metadata: dict[str, list[str]] = {}
    if ":" in query:
        with workspace.database.read() as db:
            metadata = fields.query_names(documents.field_names(db), FILTERS)
    tree = syntax.parse(query, {*fields.TEXT_FIELDS, *fields.OWN_FIELDS, *FILTERS, *metadata})
    # A filter may have to train a model first, which must not happen inside the transaction.
    wanted = {(leaf.field(), leaf_text(leaf)) for leaf in leaves(tree) if leaf.field() in FILTERS}
    filter_slots = {(name, value): FILTERS[name](workspace, value) for name, value in wanted}
    with workspace.database.read() as db:
        evaluator = Evaluator(
            db, workspace.indexes.index(db), metadata, filter_slots, ignore_words=ignore_words
        )
        if (result := evaluator.evaluate(tree)) is None:
            raise QueryError("The query has no words. Only letters and digits can be searched for.", query, 0)
        yield _Evaluation(db, result, frozenset(evaluator.highlighted_words))
