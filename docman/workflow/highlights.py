"""Which words of a document speak for a row of term weights."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from docman.polar.arrays import Floats, largest
from docman.space.snapshot import Snapshot
from docman.store import documents, revisions, vocabulary
from docman.types.review import TellingPassage
from docman.workspace import Workspace, rows

WEIGHTIEST_TERMS = 400
TELLING_WORDS = 12
_HIGHLIGHTED = 200_000  # characters; tokenising more would keep a reviewer waiting
_STRETCH = 1000


class Highlighter:
    """Reads the vocabulary once, so that hits can explain themselves after the collection is closed."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot, weights: Floats) -> None:
        best = largest(weights, WEIGHTIEST_TERMS)
        best = best[weights[best] > 0]
        names = rows.term_names(workspace, snapshot, best)
        with workspace.database.read() as db:
            forms = vocabulary.forms(db, names, revisions.latest(db).language)
        self._terms, self._weights = snapshot.space.terms, weights
        self._names = {column: name for column, name in zip(best.tolist(), names, strict=True) if name}
        self._forms = {name: found.values() for name, found in zip(names, forms, strict=True)}

    def of(self, row: int) -> tuple[str, ...]:
        """The words that add most to a document's score."""
        vector = self._terms[[row]]
        columns = vector.indices[np.argsort(-vector.data * self._weights[vector.indices], kind="stable")]
        return tuple(self._names[column] for column in columns.tolist() if column in self._names)[
            :TELLING_WORDS
        ]

    def forms(self, words: Iterable[str]) -> frozenset[str]:
        """Every spelling in the collection of some of these words, for highlighting."""
        return frozenset(form for word in words for form in self._forms[word])


def whole_passage(workspace: Workspace, key: int, forms: frozenset[str]) -> TellingPassage:
    """A document's text with these words highlighted. A long one starts where they are densest."""
    from docman.search.passages import marked  # Whoosh loads only when a text is shown

    with workspace.database.read() as db:
        text = "".join(document.text for document in documents.whole(db, [key]).values())
    highlights = marked(text[:_HIGHLIGHTED], forms).highlights
    busiest = Counter(start // _STRETCH for start, _ in highlights).most_common(1)
    start = busiest[0][0] * _STRETCH if busiest and len(text) > 3 * _STRETCH else 0
    return TellingPassage(text, highlights, start and max(start - 80, text.rfind(" ", 0, start) + 1))
