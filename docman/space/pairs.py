"""The vectors that isolation uses: all stems and their pairs, and beside them the title's stems alone."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from docman.arrays import Arrays
from docman.space.features import Features
from docman.space.weights import DocumentFrequencies, Weighting
from docman.text import Tokens
from docman.text.encoding import field_bounds

# Whether a rare word is there at all tells more about a narrow category than how often it is.
REPEAT_WEIGHT, IDF_POWER = 0.3, 1.25
TITLE_LENGTH = 0.2  # beside the rest's 1; scaled on its own, so that a long text cannot drown it
MOST_FEATURES = 1000  # of one document. A session then learns about as quickly from books as from abstracts


class PairCounts(NamedTuple):
    everything: sp.csr_array
    title: sp.csr_array


def count_stems_and_pairs(features: Features, tokens: Tokens, bits: int) -> PairCounts:
    stems, bounds = features.own_stems(tokens), field_bounds(tokens)
    everything = features.pairs(stems, bounds, bits)
    # One byte a count, since the whole collection's may be in memory. More repeats add next to nothing.
    everything.data = everything.data.clip(max=255).astype(np.uint8)
    return PairCounts(everything, features.title_stems(stems, bounds))


def fit(counts: Iterable[PairCounts], features: Features, bits: int) -> Arrays:
    """The arrays of a `PairWeighting`: which features are kept, and their idf."""
    everything = DocumentFrequencies(features.single + (1 << bits))
    title = DocumentFrequencies(features.single)
    for block in counts:
        everything.add(block.everything)
        title.add(block.title)
    arrays = {"pairs.bits": np.array([bits])}
    for name, weighting in (("pairs", everything.weighting()), ("title", title.weighting())):
        arrays |= {f"{name}.kept": weighting.kept, f"{name}.idf": weighting.idf**IDF_POWER}
    return arrays


class PairWeighting:
    """Weighs counts by the arrays that `fit` made."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.bits = int(arrays["pairs.bits"][0])
        self._everything = _weighting(arrays["pairs.kept"], arrays["pairs.idf"])
        self._title = _weighting(arrays["title.kept"], arrays["title.idf"])
        self._plain_tf_idf = Weighting(arrays["pairs.kept"], arrays["pairs.idf"] ** (1 / IDF_POWER))
        self.width = self._everything.width + self._title.width

    def weigh(self, counts: PairCounts, *, spare_below: int = 0) -> sp.csr_array:
        everything = self._everything.weigh(counts.everything, spare_below=spare_below)
        self._prune(everything, counts.everything, spare_below)
        title = self._title.weigh(counts.title, spare_below=spare_below)
        return sp.hstack([everything, np.float32(TITLE_LENGTH) * title], format="csr")

    def _prune(self, vectors: sp.csr_array, counts: sp.csr_array, spare_below: int) -> None:
        """Cut long rows down to `MOST_FEATURES`, in place, and scale what is left to the row's length.

        Plain tf-idf chooses them: what a long text repeats says more about it than the rarest of its pairs.
        """
        long_rows = np.flatnonzero(np.diff(vectors.indptr) > MOST_FEATURES)
        if not len(long_rows):
            return
        tf_idf = self._plain_tf_idf.weigh(counts[long_rows], spare_below=spare_below)
        for row, merits in zip(long_rows.tolist(), np.split(tf_idf.data, tf_idf.indptr[1:-1]), strict=True):
            values = vectors.data[vectors.indptr[row] : vectors.indptr[row + 1]]
            length = np.linalg.norm(values)
            values[np.argpartition(merits, -MOST_FEATURES)[:-MOST_FEATURES]] = 0
            values *= length / np.linalg.norm(values)
        vectors.eliminate_zeros()


def _weighting(kept: NDArray[np.int32], idf: NDArray[np.float32]) -> Weighting:
    """Features of one document alone get no column but count in its length, or the rest would weigh too much."""
    return Weighting(kept, idf, REPEAT_WEIGHT, dropped_weight=float(idf.max()))
