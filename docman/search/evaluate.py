"""Answer a query tree: which slots match, and their BM25 scores."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from docman.arrays import Floats, Mask
from docman.search.index import Index
from docman.search.matching import Matcher
from docman.search.tree import (
    And,
    AndMaybe,
    Boost,
    Everything,
    Filter,
    Near,
    Node,
    Not,
    Or,
    Question,
    Text,
    leaves,
)
from docman.store import Connection
from docman.text.languages import stop_words

# Common words take the longest to score and come up in query after query, so their scores are kept in memory.
_COMMON_SHARE, _COMMON_COUNT = 0.05, 1000  # of the documents that hold a common word
_COMMON_BYTES = 64 << 20


class Result(NamedTuple):
    """Both arrays have one entry for each slot. Scores are 0 outside the mask. Neither may be changed."""

    mask: Mask
    scores: Floats


class Evaluator:
    """Evaluates one query, term at a time.

    `passing` gives the slots that pass a filter. With `ignore_words`, only filters and exclusions narrow the result.
    """

    def __init__(
        self,
        db: Connection,
        index: Index,
        tree: Node,
        passing: Callable[[Filter], Mask],
        *,
        ignore_words: bool = False,
    ) -> None:
        self._index, self._tree, self._passing, self._ignore_words = index, tree, passing, ignore_words
        self._db = db
        self._common: dict[Node, tuple[Result, set[str]]] = index.memoize("common words", dict)
        unscored = [leaf for leaf in leaves(tree) if isinstance(leaf, Text) and leaf not in self._common]
        self._matcher = Matcher(db, index, [term for leaf in unscored for term in leaf.terms])
        self._negated = False
        self.highlighted_words: set[str] = set()
        self.unknown_words: list[str] = []  # sought, and in no document

    def evaluate(self) -> Result | None:
        """None for a query without words."""
        return self._node(self._tree)

    def _node(self, node: Node) -> Result | None:
        """None for a part without words, such as "&", which then counts neither for nor against."""
        match node:
            case Text() | Near():
                return self._words(node)
            case Filter():
                return self._unscored(self._passing(node))
            case Everything():
                return self._unscored(self._index.alive)
            case Not(child):
                self._negated = not self._negated
                result = self._node(child)
                self._negated = not self._negated
                return result and self._unscored(~result.mask)
            case Boost(child, factor):
                result = self._node(child)
                return result and Result(result.mask, result.scores * np.float32(factor))
            case And(children):
                return self._combined(children, np.logical_and)
            case Or(children):
                return self._combined(children, np.logical_or)
            case AndMaybe(children):
                return self._combined(children, lambda required, _: required)
            case Question(children):
                function_words = stop_words(self._index.revision.language)
                optional = [
                    one for one in children if function_words >= {term.rstrip("?") for term in one.terms}
                ]
                required = tuple(one for one in children if one not in optional)
                return self._node(AndMaybe((And(required), *optional)) if required else And(children))

    def _combined(self, children: Iterable[Node], join: Callable[[Mask, Mask], Mask]) -> Result | None:
        results = filter(None, map(self._node, children))
        if (first := next(results, None)) is None:
            return None
        mask, scores = first.mask, first.scores.copy()
        for result in results:
            mask = join(mask, result.mask)
            scores += result.scores
        if join is not np.logical_or:
            scores *= mask
        return Result(mask, scores)

    def _unscored(self, mask: Mask) -> Result:
        return Result(mask & self._index.alive, np.zeros(len(mask), np.float32))

    def _words(self, node: Text | Near) -> Result | None:
        if self._ignore_words and not self._negated:
            return self._unscored(self._index.alive)
        if isinstance(node, Text) and not node.terms:
            return None
        result, words = self._common.get(node) or self._scored(node)
        if not self._negated:
            self.highlighted_words |= words
            if isinstance(node, Text) and not result.mask.any():
                self.unknown_words += self._matcher.unknown_terms(node)
        return result

    def _scored(self, node: Text | Near) -> tuple[Result, set[str]]:
        """The node's matches, and the words that it stands for."""
        words = self._matcher.found = set()
        scores = self._matcher.frequencies(node)
        mask = scores > 0
        slots = np.flatnonzero(mask)
        scores[slots] = self._index.bm25(self._db, slots, scores[slots])
        scored = Result(mask, scores), words
        if len(slots) > max(_COMMON_COUNT, _COMMON_SHARE * len(mask)):
            if len(self._common) * (mask.nbytes + scores.nbytes) > _COMMON_BYTES:
                self._common.clear()
            self._common[node] = scored
        return scored
