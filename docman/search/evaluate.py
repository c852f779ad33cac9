"""Answer a query tree: which slots match, and their BM25 scores."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from whoosh import query as nodes

from docman.arrays import Floats, Mask
from docman.search import fields
from docman.search.index import Index
from docman.search.syntax import ANY_FIELD, Tree
from docman.store import Connection, blocks, documents, vocabulary
from docman.text import GAP, Tokens, is_unspaced, words
from docman.text.encoding import field_bounds
from docman.text.words import patterns
from docman.threads import in_threads

Forms = NDArray[np.int32]  # the ids of the words that one query word stands for

_FIELD_WEIGHTS = {
    ANY_FIELD: (2, 1),
    "title": (1, 0),
    "text": (0, 1),
}  # of a match in the title, and in the text
_HIGHEST_BOOST = 1e6  # keeps scores within float32


@dataclass
class Result:
    """Both arrays have one entry for each slot. Scores are 0 outside the mask."""

    mask: Mask
    scores: Floats


def leaves(tree: Tree) -> Iterator[Tree]:
    if tree.is_leaf():
        yield tree
    else:
        for child in tree.children():
            yield from leaves(child)


def leaf_text(leaf: Tree) -> str:
    if isinstance(leaf, nodes.Phrase):
        return " ".join(leaf.words)
    return f"{leaf.text}*" if isinstance(leaf, nodes.Prefix) else str(getattr(leaf, "text", ""))


def _has_wildcards(leaf: Tree) -> bool:
    return isinstance(leaf, nodes.Wildcard | nodes.Prefix)


def _terms(leaf: Tree) -> list[str]:
    """The words or patterns that a leaf looks for, in order."""
    terms = patterns(leaf_text(leaf)) if _has_wildcards(leaf) else words(leaf_text(leaf))
    if any(map(is_unspaced, terms)):  # character bigrams match inside longer words anyway
        return [term for term in terms if term.strip("*?")]
    return terms


class Evaluator:
    """Evaluates one query, term at a time.

    `metadata` maps a query's field names to the stored ones. `filter_slots` holds the matches of each
    (field, value) that the caller has worked out, such as a status.
    """

    def __init__(
        self,
        db: Connection,
        index: Index,
        metadata: Mapping[str, Sequence[str]],
        filter_slots: Mapping[tuple[str, str], NDArray[np.integer]],
        *,
        ignore_words: bool = False,
    ) -> None:
        self._db, self._index, self._metadata, self._filter_slots = db, index, metadata, filter_slots
        self._ignore_words = ignore_words  # then only filters and exclusions narrow the result
        self._negated = False
        self._leaf_terms: dict[int, list[str]] = {}  # by the id() of the leaf
        self._inflections: dict[str, dict[int, str]] = {}
        self.highlighted_words: set[str] = set()

    def evaluate(self, tree: Tree) -> Result | None:
        """None for a query without words."""
        text_leaves = [leaf for leaf in leaves(tree) if leaf.field() in _FIELD_WEIGHTS]
        self._leaf_terms = {id(leaf): _terms(leaf) for leaf in text_leaves}
        # All words are looked up in one SQL statement, which costs little more than one word does.
        terms = [term for terms in self._leaf_terms.values() for term in terms]
        found = vocabulary.forms(self._db, terms, self._index.revision.language)
        self._inflections = dict(zip(terms, found, strict=True))
        return self._node(tree)

    def _node(self, tree: Tree) -> Result | None:
        """None for a part without words, such as "&", which then counts neither for nor against."""
        result = self._leaf(tree) if tree.is_leaf() else self._branch(tree)
        if result and (boost := getattr(tree, "boost", 1.0)) != 1:
            result.scores *= np.float32(min(boost, _HIGHEST_BOOST))
        return result

    def _branch(self, tree: Tree) -> Result | None:
        if isinstance(tree, nodes.Not):
            return self._complement(tree.query)
        if isinstance(tree, nodes.AndNot):
            parts = [self._node(tree.a), self._complement(tree.b)]
        else:
            parts = [self._node(child) for child in tree.children()]
        result = None
        for part in filter(None, parts):
            if result is None:
                result = part
                continue
            result.scores += part.scores
            if isinstance(tree, nodes.Or):
                result.mask |= part.mask
            else:
                if not isinstance(tree, nodes.AndMaybe):
                    result.mask &= part.mask
                result.scores *= result.mask
        return result

    def _complement(self, tree: Tree) -> Result | None:
        self._negated = not self._negated
        result = self._node(tree)
        self._negated = not self._negated
        return result and self._filter(np.flatnonzero(self._index.alive & ~result.mask))

    def _filter(self, slots: NDArray[np.integer] | list[int]) -> Result:
        mask = np.zeros_like(self._index.alive)
        mask[slots] = True
        return Result(mask & self._index.alive, np.zeros(len(mask), np.float32))

    def _leaf(self, leaf: Tree) -> Result | None:
        if leaf is nodes.NullQuery:
            return None
        field, text = leaf.fieldname, leaf_text(leaf)
        has_wildcards = _has_wildcards(leaf)
        if (field, text) in self._filter_slots:
            return self._filter(self._filter_slots[field, text])
        if field not in _FIELD_WEIGHTS:
            return self._filter(self._by_value(field, self._value_test(leaf, text, has_wildcards)))
        is_bare_star = has_wildcards and field == ANY_FIELD and not text.strip("*")
        if is_bare_star or (self._ignore_words and not self._negated):
            return self._filter(np.flatnonzero(self._index.alive))
        if not (terms := self._leaf_terms[id(leaf)]):
            return None
        forms, weights = [self._forms(term) for term in terms], _FIELD_WEIGHTS[field]
        frequencies = self._frequencies(forms[0], weights)
        if len(forms) > 1:
            candidates = frequencies > 0
            for later in forms[1:]:
                candidates &= self._frequencies(later, weights) > 0
            frequencies = self._phrase_frequencies(forms, getattr(leaf, "slop", 1), candidates, weights)
        mask = frequencies > 0
        slots = np.flatnonzero(mask)
        frequencies[slots] = self._index.bm25(slots, frequencies[slots])
        return Result(mask, frequencies)

    def _forms(self, term: str) -> Forms:
        if len(term) == 1 and is_unspaced(term):
            term = f"*{term}*"
        found = vocabulary.like(self._db, term) if "*" in term or "?" in term else self._inflections[term]
        if not self._negated:
            self.highlighted_words.update(found.values())
        return np.fromiter(found, np.int32, len(found))

    def _frequencies(self, forms: Forms, weights: tuple[int, int]) -> Floats:
        frequencies = np.zeros(len(self._index.alive), np.float32)
        np.add.at(frequencies, *self._index.postings(forms, weights))
        return frequencies

    def _phrase_frequencies(
        self, forms: list[Forms], slop: int, candidates: Mask, weights: tuple[int, int]
    ) -> Floats:
        """Word order is checked against the stored token sequences, of the candidates' blocks only."""
        layout, frequencies = self._index.layout, np.zeros(len(candidates), np.float32)
        field_weights = np.array(weights, np.float32)

        def fields_holding(tokens: Tokens) -> NDArray[np.intp]:
            return np.searchsorted(field_bounds(tokens), _phrase_ends(tokens, forms, slop), side="right") - 1

        batches = layout.batches(np.unique(layout.holding(np.flatnonzero(candidates))))
        sequences = (blocks.read(self._db, layout.slots[numbers].tolist()) for numbers in batches)
        for numbers, found in zip(batches, in_threads(fields_holding, sequences), strict=True):
            np.add.at(frequencies, layout.slots_in(numbers)[found // 2], field_weights[found % 2])
        return frequencies

    @staticmethod
    def _value_test(leaf: Tree, text: str, has_wildcards: bool) -> fields.Test:
        if isinstance(leaf, nodes.TermRange):
            return fields.between(leaf.start, leaf.end, exclude_low=leaf.startexcl, exclude_high=leaf.endexcl)
        if has_wildcards:
            return fields.matching_pattern(text)
        return text.__eq__ if leaf.fieldname == "id" else fields.containing(text)

    def _by_value(self, field: str, test: Callable[[str], bool]) -> list[int]:
        def passes(value: Any) -> bool:
            if isinstance(value, list):
                return any(map(passes, value))
            return value is not None and test(
                value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            )

        if field in fields.OWN_FIELDS:
            values = documents.column_values(self._db, field)
        else:
            values = [
                pair for name in self._metadata[field] for pair in documents.field_values(self._db, name)
            ]
        return [slot for value, slots in values if passes(value) for slot in slots]


def _phrase_ends(tokens: Tokens, forms: list[Forms], slop: int) -> NDArray[np.intp]:
    """Where the phrase ends, if each of its words is at most `slop` places after the one before."""
    places = np.flatnonzero(np.isin(tokens, forms[0], kind="sort" if len(forms[0]) < 20 else "table"))
    for wanted in forms[1:]:
        reached = []
        for _ in range(slop):
            places = places[tokens[places + 1] != GAP] + 1
            reached.append(places[np.isin(tokens[places], wanted)])
        places = np.unique(np.concatenate(reached)) if slop > 1 else reached[0]
    return places
