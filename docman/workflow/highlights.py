"""Choose the words to highlight in a document: those that add most to its score."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from docman.arrays import Floats, largest
from docman.space.snapshot import Snapshot
from docman.store import documents, revisions, vocabulary
from docman.types.review import TellingPassage
from docman.workspace import Workspace, rows

CANDIDATE_TERMS = 400  # only the terms with the greatest weights can be highlighted
WORDS_PER_DOCUMENT = 12
_HIGHLIGHTED = 200_000  # characters; tokenising more would keep a reviewer waiting
_WINDOW = 1000  # characters, over which highlights are counted to find the densest place
_LONGEST_WORD = 80  # characters that the start may move back, so as not to cut a word


class Highlighter:
    """Reads the vocabulary once, so that hits can explain themselves after the collection is closed."""

    def __init__(
        self, workspace: Workspace, snapshot: Snapshot, weights: Floats, only_row: int | None = None
    ) -> None:
        """`weights` has a value for each column of the term vectors. For `only_row`, fewer words are read."""
        columns = largest(weights, CANDIDATE_TERMS)
        columns = columns[weights[columns] > 0]
        if only_row is not None:
            columns = columns[np.isin(columns, snapshot.space.terms[[only_row]].indices)]
        words = rows.term_names(workspace, snapshot, columns)
        with workspace.database.read() as db:
            forms = vocabulary.forms(db, words, revisions.latest(db).language)
        self._terms = snapshot.space.terms
        self._weights = weights
        self._words = {column: word for column, word in zip(columns.tolist(), words, strict=True) if word}
        self._forms = {word: found.values() for word, found in zip(words, forms, strict=True)}

    def words_of(self, row: int) -> tuple[str, ...]:
        """The words that add most to a document's score."""
        vector = self._terms[[row]]
        contributions = vector.data * self._weights[vector.indices]
        columns = vector.indices[np.argsort(-contributions, kind="stable")]
        words = [self._words[column] for column in columns.tolist() if column in self._words]
        return tuple(words[:WORDS_PER_DOCUMENT])

    def forms(self, words: Iterable[str]) -> frozenset[str]:
        """Every spelling in the collection of some of these words, for highlighting."""
        return frozenset(form for word in words for form in self._forms[word])


def whole_passage(workspace: Workspace, key: int, forms: frozenset[str]) -> TellingPassage:
    """A document's text with these words highlighted. A long one starts where they are densest."""
    from docman.search.passages import marked  # Whoosh loads only when a text is shown

    with workspace.database.read() as db:
        text = "".join(document.text for document in documents.whole(db, [key]).values())
    highlights = marked(text[:_HIGHLIGHTED], forms).highlights
    if not highlights or len(text) <= 3 * _WINDOW:
        return TellingPassage(text, highlights, 0)
    ((densest, _),) = Counter(start // _WINDOW for start, _ in highlights).most_common(1)
    start = densest * _WINDOW
    word_start = text.rfind(" ", 0, start) + 1
    return TellingPassage(text, highlights, max(word_start, start - _LONGEST_WORD))
