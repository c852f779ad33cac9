"""Match the words, phrases and distances of a query against the index."""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from docman.arrays import Floats, Integers, Mask
from docman.search import compounds
from docman.search.details import DetailPositions
from docman.search.index import Index
from docman.search.positions import Positions, Spans
from docman.search.postings import Postings
from docman.search.terms import Forms, Terms, as_code
from docman.search.tree import ANY_FIELD, Near, Node, Or, Text
from docman.store import Connection
from docman.store import details as stored_details

# The weights of a match in the title, and in the text.
_FIELD_WEIGHTS = {ANY_FIELD: (2, 1), "title": (1, 0), "text": (0, 1)}
_COMPOUND_WEIGHT = 0.5  # of a match inside a compound


class Matcher:
    """Counts the matches of one query's nodes. It notes in `found` the words that they stand for."""

    def __init__(self, db: Connection, index: Index, expected_terms: Iterable[str]) -> None:
        self._db, self._index = db, index
        self._terms = Terms(db, index, expected_terms)
        self._forms_by_term: dict[tuple[str, int], Forms] = {}
        self.found: set[str] = set()

    def frequencies(self, node: Text | Near) -> Floats:
        """For each slot, how often the node matches, weighted by field."""
        frequencies = np.zeros(len(self._index.alive), np.float32)
        if isinstance(node, Near):
            for segment in self._positions:
                # The nodes below have left out the fields that they exclude.
                _count(frequencies, segment, self._spans(segment, node).starts, _FIELD_WEIGHTS[ANY_FIELD])
            return frequencies

        weights = _FIELD_WEIGHTS[node.field]
        if len(node.terms) > 1 or as_code(node.terms):
            for segment in self._positions:
                _count(frequencies, segment, self._text_spans(segment, node).starts, weights)
        else:
            np.add.at(frequencies, *self._postings.of(self._forms(node)[0].ids, weights))
            self._add_compounds(frequencies, node)
        for details in self._details if node.field == ANY_FIELD else ():
            ids = [forms.ids_among(details, self._index.revision.language) for forms in self._forms(node)]
            if all(map(len, ids)):
                _count(frequencies, details, details.phrase(ids, node.slop).starts, weights)
        if node.signed:
            frequencies *= self._have_signs(node, np.flatnonzero(frequencies))
        return frequencies

    def _have_signs(self, node: Text, candidates: Integers) -> Mask:
        """For each slot, whether it is a candidate that spells the node's signed names. Their texts are read."""
        slots = candidates.tolist()
        for name in node.signed:
            whole_name = re.compile(rf"(?<![^\W_]){re.escape(name)}(?![+#])", re.IGNORECASE)
            found = stored_details.containing(self._db, slots, name, node.field)
            slots = list({slot for slot, text in found if whole_name.search(text)})
        mask = np.zeros(len(self._index.alive), bool)
        mask[slots] = True
        return mask

    def unknown_terms(self, node: Text) -> list[str]:
        return [forms.term for forms in self._forms(node) if not forms.words]

    @cached_property
    def _postings(self) -> Postings:
        return self._index.postings(self._db)

    @cached_property
    def _positions(self) -> list[Positions]:
        return self._index.positions(self._db)

    @cached_property
    def _details(self) -> list[DetailPositions]:
        return self._index.details(self._db)

    def _forms(self, node: Text) -> list[Forms]:
        return [self._forms_of(term, node.edits) for term in node.terms]

    def _forms_of(self, term: str, edits: int = 0) -> Forms:
        if (term, edits) not in self._forms_by_term:
            self._forms_by_term[term, edits] = self._terms.forms(term, edits)
        forms = self._forms_by_term[term, edits]
        self.found.update(forms.words.values())
        return forms

    def _add_compounds(self, frequencies: Floats, node: Text) -> None:
        if node.quoted or (documents := compounds.compounding_documents(self._db, self._index)) is None:
            return
        (forms,) = self._forms(node)
        words = compounds.compounds_of(self._db, self._index, forms.term.removesuffix("?"))
        words = {id: word for id, word in words.items() if id not in forms.words}
        slots, counts = self._postings.of(Forms(forms.term, words).ids, _FIELD_WEIGHTS[node.field])
        if documents[slots].any():
            np.add.at(frequencies, slots, np.float32(_COMPOUND_WEIGHT) * counts * documents[slots])
            self.found.update(words.values())

    def _spans(self, segment: Positions, node: Node) -> Spans:
        if isinstance(node, Text):
            starts, ends = self._text_spans(segment, node)
            in_field = np.array(_FIELD_WEIGHTS[node.field], bool)[segment.fields(starts) % 2]
            if node.signed:
                slots = segment.arrays["slots"][segment.fields(starts) >> 1]
                in_field &= self._have_signs(node, np.unique(slots))[slots]
            return Spans(starts[in_field], ends[in_field])
        if isinstance(node, Near):
            left, right = (self._spans(segment, child) for child in node.children)
            swapped = [] if node.ordered else segment.followed_by(right, left, node.distance)
            return Spans.union(segment.followed_by(left, right, node.distance) + swapped)
        assert isinstance(node, Or)  # the parser lets nothing else stand beside NEAR
        return Spans.union([self._spans(segment, child) for child in node.children])

    def _text_spans(self, segment: Positions, node: Text) -> Spans:
        spans = segment.phrase([forms.ids for forms in self._forms(node)], node.slop)
        if code := as_code(node.terms):
            pieces = self._terms.pieces(code)
            respaced = segment.spelling(code, pieces)
            self.found.update(pieces[id] for id in segment.words_in(respaced))
        elif node.hyphenated and len(node.terms) > 1 and (closed := "".join(node.terms)).isalpha():
            respaced = segment.phrase([self._forms_of(closed).ids])  # e-mail finds email
        else:
            return spans
        starts, ends = Spans.union([spans, respaced])
        starts, first = np.unique(starts, return_index=True)
        return Spans(starts, ends[first])


def _count(frequencies: Floats, segment: Positions, places: Integers, weights: tuple[int, int]) -> None:
    if len(places):
        fields = segment.fields(places)
        np.add.at(
            frequencies, segment.arrays["slots"][fields >> 1], np.array(weights, np.float32)[fields & 1]
        )
