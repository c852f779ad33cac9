"""Fit a space to documents, and fold later documents into it. Token sequences in, named arrays out."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from docman.arrays import Arrays, normalised
from docman.clustering import pruning
from docman.space import boilerplate
from docman.space.features import Features, fit_features
from docman.space.graph import (
    BY_TOPIC,
    TOPIC_WEIGHT,
    Links,
    both_ways,
    nearest_by_words,
    neighbour_count,
)
from docman.space.parts import PARTS
from docman.space.space import Space
from docman.space.sparse import entry_rows, pack, unpack
from docman.space.topics import Projection
from docman.space.weights import DocumentFrequencies, Weighting
from docman.store.beginnings import Beginning, Provenance
from docman.text import Encoded, Tokens, encode
from docman.text.languages import DEFAULT_LANGUAGE, stems, stop_words
from docman.threads import in_threads, single_threaded_blas

STEPS = 4
# Cluster pruning: each document is attached to so many leaders, and a search looks under so many.
LEADERS_FOLLOWED, LEADERS_SEARCHED = 2, 2

Batches = Callable[[], Iterable[Tokens]]  # called once for each pass over the documents


@dataclass(frozen=True)
class Vocabulary:
    """Words in ascending order of id, with their stems in a language."""

    ids: Sequence[int]
    words: Sequence[str]
    stems: Sequence[str]
    language: str


def fit(batches: Batches, vocabulary: Vocabulary, step_done: Callable[[], None] = lambda: None) -> Arrays:
    """The arrays of a space. Calls `step_done` `STEPS` times."""
    arrays = fit_features(vocabulary.ids, vocabulary.words, vocabulary.stems, stop_words(vocabulary.language))
    arrays |= boilerplate.fit(batches())
    features = Features(arrays)
    word_counts = np.zeros(len(features.stem_numbers), np.int64)

    def counting_words() -> Iterator[Tokens]:
        for tokens in batches():
            np.add.at(word_counts, tokens, 1)
            yield tokens

    counts = list(in_threads(features.terms, counting_words()))
    document_frequencies = DocumentFrequencies(features.single)
    for block in counts:
        document_frequencies.add(block)
    weighting, documents = document_frequencies.weighting(), sum(block.shape[0] for block in counts)
    terms = sp.vstack(list(in_threads(weighting.weigh, counts)), format="csr")
    del counts
    step_done()

    # The two neighbour searches run side by side, since each leaves a core idle at times.
    with ThreadPoolExecutor(1) as background, single_threaded_blas():
        by_words = background.submit(nearest_by_words, terms, 0)
        projection = Projection.fit(terms)
        topics = projection.project(terms)
        step_done()

        count, leaders = neighbour_count(documents, BY_TOPIC), pruning.choose_leaders(topics)
        attached, near, nearness = pruning.neighbours(
            topics, leaders, count, b1=LEADERS_FOLLOWED, b2=LEADERS_SEARCHED
        )
        step_done()

    rows, similarities = _joined_links((near, nearness), by_words.result())
    graph = both_ways((rows, similarities), documents)
    degrees = graph.sum(axis=1)
    step_done()
    return {
        **arrays,
        **pack("terms", terms),
        "terms.kept": weighting.kept,
        "terms.idf": weighting.idf,
        "terms.words": _commonest_words(arrays, features, word_counts, weighting),
        "topics": topics,
        "topics.columns": projection.columns,
        "topics.axes": projection.axes,
        "leaders": leaders,
        "attached": attached,
        **pack("graph", normalised(graph, degrees)),
        "graph.degrees": degrees,
        "later.rows": rows[:0],
        "later.similarities": similarities[:0],
    }


def fold_vectors(space: Space, tokens: Tokens) -> Arrays:
    """What to append to a space's arrays for new documents. `fold_links` must follow."""
    terms, topics = space.embed(tokens)
    attached = pruning.attach(topics, space.arrays["leaders"], LEADERS_FOLLOWED)
    return {**pack("terms", terms), "topics": topics, "attached": attached}


def fold_links(space: Space, first: int) -> Arrays:
    """What to append to a space's arrays to link the documents from row `first` on into its graph."""
    new, count = space.topics[first:], neighbour_count(len(space), BY_TOPIC)
    probes = pruning.attach(new, space.arrays["leaders"], LEADERS_SEARCHED)
    own_rows = np.arange(first, len(space), dtype=np.int32)
    by_topic = pruning.nearest(new, probes, space.topics, space.arrays["attached"], count, own_rows=own_rows)
    rows, similarities = _joined_links(by_topic, nearest_by_words(space.terms, first))
    return {"later.rows": rows, "later.similarities": similarities}


def from_texts(titles: Sequence[str], texts: Sequence[str], language: str = DEFAULT_LANGUAGE) -> Space:
    """A space in memory, for documents that are in no collection."""
    encoded = encode(titles, texts)
    words = encoded.words[1:]
    vocabulary = Vocabulary(range(1, len(encoded.words)), words, stems(words, language), language)
    arrays = fit(lambda: [encoded.tokens], vocabulary)

    source = _TextSource(encoded, titles, texts)

    def build_part(name: str) -> Arrays:
        pieces: dict[str, list[NDArray[Any]]] = defaultdict(list)
        for piece in PARTS[name].build(space, source, 0):
            for key, array in piece.items():
                pieces[key].append(array)
        return {key: np.concatenate(arrays) for key, arrays in pieces.items()}

    space = Space(arrays, build_part)
    return space


@dataclass(frozen=True)
class _TextSource:
    encoded: Encoded
    titles: Sequence[str]
    texts: Sequence[str]

    def tokens(self, rows: slice) -> list[Tokens]:
        return [self.encoded.tokens]

    def beginnings(self, rows: slice) -> list[Beginning]:
        pairs = zip(self.titles[rows], self.texts[rows], strict=True)
        return [Beginning(title, text, len(text)) for title, text in pairs]

    def provenances(self, rows: slice) -> list[Provenance]:
        return [Provenance()] * len(self.texts[rows])

    def spell(self, word_ids: Sequence[int]) -> list[str]:
        return [self.encoded.words[id] for id in word_ids]


def _joined_links(by_topic: Links, by_words: Links) -> Links:
    return np.hstack([by_topic[0], by_words[0]]), np.hstack([TOPIC_WEIGHT * by_topic[1], by_words[1]])


def _commonest_words(
    arrays: Arrays, features: Features, word_counts: NDArray[np.int64], weighting: Weighting
) -> NDArray[np.int32]:
    """For each column of the term vectors, the id of the commonest word with that stem."""
    word_terms = unpack("word_terms", arrays, features.single)
    with_terms = np.unique(entry_rows(word_terms))
    rarest_first = with_terms[np.argsort(word_counts[with_terms], kind="stable")]
    words = np.zeros(features.single, np.int32)
    words[features.stem_numbers[rarest_first]] = rarest_first  # of several, the last one stays
    return np.pad(words[weighting.kept], (0, weighting.width - len(weighting.kept)))
