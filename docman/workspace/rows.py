"""Between the rows of a snapshot and the documents, labels and words that people know."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from docman.arrays import Floats, Integers
from docman.errors import NotFoundError
from docman.space.snapshot import Snapshot
from docman.store import documents, revisions, vocabulary
from docman.text import GAP, Tokens, encode
from docman.types.documents import Hit, Passage
from docman.workspace import Workspace

_OPENING = 1200  # characters read of each hit, for its snippet


def rows_of(workspace: Workspace, snapshot: Snapshot, ids: Iterable[str]) -> NDArray[np.intp]:
    rows = snapshot.rows_of(workspace.keys(ids))
    if (rows < 0).any():
        raise NotFoundError("A document was added while this request ran. Try again.")
    return rows


def ids_of(workspace: Workspace, snapshot: Snapshot, rows: Integers) -> list[str]:
    return workspace.ids(snapshot.keys[rows].tolist())


def hits(workspace: Workspace, snapshot: Snapshot, rows: Integers, scores: Iterable[float]) -> list[Hit]:
    """Hits whose snippets are their openings. One removed a moment ago is left out."""
    keys = snapshot.keys[rows].tolist()
    with workspace.database.read() as db:
        shown = documents.shown(db, "key", keys, _OPENING)
    return [
        Hit(shown[key].id, shown[key].title, float(score), partial(_opening, shown[key].text))
        for key, score in zip(keys, scores, strict=True)
        if key in shown
    ]


def _opening(text: str) -> Passage:
    from docman.search.passages import snippet  # Whoosh loads only if a snippet is read

    return snippet(text, frozenset())


def tokens_of(workspace: Workspace, titles: Sequence[str], texts: Sequence[str]) -> Tokens:
    """Texts that are not stored, for `Space.embed`. A word that the collection lacks counts by its stem."""
    encoded = encode(titles, texts)
    with workspace.database.read() as db:
        ids = vocabulary.ids_of(db, encoded.words)
        missing = np.flatnonzero(ids == GAP)[1:].tolist()
        forms = vocabulary.forms(db, [encoded.words[at] for at in missing], revisions.latest(db).language)
    ids[missing] = [min(found, default=-1) for found in forms]
    tokens: Tokens = ids[encoded.tokens]
    return tokens[tokens >= 0]


def embed(workspace: Workspace, snapshot: Snapshot, title: str, text: str) -> tuple[sp.csr_array, Floats]:
    """One row like those of `terms` and one like those of `topics`, for a text that is not stored."""
    return snapshot.space.embed(tokens_of(workspace, [title], [text]))


def term_names(workspace: Workspace, snapshot: Snapshot, columns: Integers) -> list[str]:
    """The commonest word of each column of `terms`; empty for a column that has none."""
    ids = snapshot.space.term_words[columns].tolist()
    with workspace.database.read() as db:
        spelled = vocabulary.spell(db, ids)
    return [spelled.get(id, "") for id in ids]


def word_forms(workspace: Workspace, words: Sequence[str]) -> frozenset[str]:
    """Every word of the collection with the stem of one of these, as `search.passages` wants them."""
    with workspace.database.read() as db:
        forms = vocabulary.forms(db, words, revisions.latest(db).language)
    return frozenset(word for found in forms for word in found.values())
