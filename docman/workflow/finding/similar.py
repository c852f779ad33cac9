"""Find the documents that are like some examples, or like a text."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from docman.arrays import Floats, Integers, Matrix, largest
from docman.errors import InputError
from docman.polar.similar import Comparison, similarity
from docman.space.snapshot import Snapshot
from docman.store import documents
from docman.types.documents import Passage
from docman.types.sessions import SimilarHit
from docman.workflow.forms import form_vectors
from docman.workflow.highlights import Highlighter
from docman.workspace import Workspace, rows
from docman.workspace.arguments import check_limit, id_list

SHARED_WORDS = 6
_SEARCHED_FOR_SNIPPET = 20_000  # characters


def similar(
    workspace: Workspace,
    ids: Iterable[str],
    limit: int | None,
    text: str | None,
    unlike: Iterable[str],
    query: str | None,
) -> list[SimilarHit]:
    check_limit(limit)
    ids, unlike = id_list(ids), id_list(unlike)
    if not ids and not (text and text.strip()):
        raise InputError("There is nothing to compare with. Give the id of an example, or a text.")
    if both := [id for id in unlike if id in ids]:
        raise InputError(f"{both[0]!r} is both an example and a counter-example. Leave it out of one.")
    workspace.keys([*ids, *unlike])  # a mistyped id should not wait for the space to be built
    snapshot = workspace.snapshot()
    if not snapshot.alive.any():
        return []
    examples, counter_examples = (rows.rows_of(workspace, snapshot, given) for given in (ids, unlike))
    words, topics = _comparisons(workspace, snapshot, examples, counter_examples, text)
    form = meaning = None
    if ids:
        forms = form_vectors(workspace, snapshot)
        form = _in_centred_space(forms, _sum(forms[examples]), counter_examples)
    if text:
        (direction,) = snapshot.space.embed_meaning([text])
        meaning = _in_centred_space(snapshot.space.meaning, direction, counter_examples)
    if not words.like.any() and not (meaning and meaning.like.any()):
        lack = "examples have no word that other documents share" if ids else "text has no words"
        raise InputError(f"The {lack}. Try a search, or a longer example.")
    scores = similarity(words, topics, form, meaning)

    wanted = snapshot.alive.copy()
    if query is not None:
        from docman.workflow.finding.searching import matching_rows  # Whoosh loads only for a query

        wanted &= matching_rows(workspace, snapshot, query)[0]
    wanted[examples] = wanted[counter_examples] = False
    candidates = np.flatnonzero(wanted)
    best = candidates[largest(scores[candidates], len(candidates) if limit is None else limit)]
    return _hits(workspace, snapshot, best, scores[best], words)


def _comparisons(
    workspace: Workspace, snapshot: Snapshot, like: Integers, unlike: Integers, text: str | None
) -> list[Comparison]:
    """One comparison by words, and one by topics."""
    spaces = (snapshot.space.terms, snapshot.space.context)
    totals = workspace.memoize("sums of all documents", snapshot.stamp, lambda: list(map(_sum, spaces)))
    given = rows.embed(workspace, snapshot, "", text or "")
    return [
        Comparison(vectors, _sum(vectors[like]) + _sum(extra), _sum(vectors[unlike]), total)
        for vectors, extra, total in zip(spaces, given, totals, strict=True)
    ]


def _in_centred_space(vectors: Floats, like: Floats, unlike: Integers) -> Comparison:
    return Comparison(vectors, like, _sum(vectors[unlike]), collection=np.zeros_like(like))


def _sum(vectors: Matrix) -> Floats:
    return np.asarray(np.ones(vectors.shape[0], np.float32) @ vectors)


def _hits(
    workspace: Workspace, snapshot: Snapshot, best: Integers, scores: Floats, words: Comparison
) -> list[SimilarHit]:
    weights = np.where(words.like > 0, words.query_vector(), 0)
    highlighter = Highlighter(workspace, snapshot, weights)

    def shared_words(row: int) -> tuple[str, ...]:
        return highlighter.words_of(row)[:SHARED_WORDS]

    def cut(row: int, text: str) -> Passage:
        from docman.search.passages import snippet  # Whoosh loads only if a snippet is read

        return snippet(text, highlighter.forms(shared_words(row)))

    keys = snapshot.keys[best].tolist()
    with workspace.database.read() as db:
        shown = documents.shown(db, "key", keys, _SEARCHED_FOR_SNIPPET)
    return [
        SimilarHit(one.id, one.title, score, partial(cut, row, one.text), partial(shared_words, row))
        for key, row, score in zip(keys, best.tolist(), scores.tolist(), strict=True)
        if (one := shown.get(key))
    ]
