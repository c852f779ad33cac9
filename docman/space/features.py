"""Count what the learners see in a document: its terms, or its stems and pairs of stems."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from docman.arrays import Arrays, Integers, count_pairs
from docman.space.boilerplate import Boilerplate
from docman.space.sparse import from_entries, pack, unpack
from docman.text import GAP, Tokens, is_unspaced
from docman.text.encoding import field_bounds, ranges

TITLE_WEIGHT = 2
LEAST_OWN_WEIGHT = 0.25  # where words are counted whole or not at all, boilerplate below this is left out
NEW_WORD_FEATURES = 1 << 16  # words that came after the fit are spread over this many features
_FIBONACCI_HASH = np.uint64(0x9E3779B97F4A7C15)


def _terms_of(word: str, stem: str, stop_words: frozenset[str]) -> Sequence[str]:
    """The terms that a word counts for: usually its stem, and none for a stop word."""
    if word.isascii() or not is_unspaced(word):
        return () if len(word) < 2 or word in stop_words else (stem,)
    return tuple(dict.fromkeys([word, *word]))  # a single Chinese character often means a whole word


def fit_features(
    ids: Sequence[int], words: Sequence[str], stems: Sequence[str], stop: frozenset[str]
) -> Arrays:
    """Number the features of a vocabulary, given in order of id."""
    numbers: defaultdict[str, int] = defaultdict(count(GAP + 1).__next__)
    size = ids[-1] + 1 if ids else GAP + 1
    stem_numbers = np.zeros(size, np.int32)
    stem_numbers[ids] = [numbers[stem] for stem in stems]
    terms = [_terms_of(word, stem, stop) for word, stem in zip(words, stems, strict=True)]
    columns = np.array([numbers[term] for found in terms for term in found], np.int32)
    rows = np.repeat(np.array(ids, np.int32), [len(found) for found in terms])
    known = len(numbers) + 1
    mapping = from_entries(rows, columns, np.ones(len(rows)), (size, known))
    return {"stem_numbers": stem_numbers, "known_features": np.array([known]), **pack("word_terms", mapping)}


class Features:
    """Counts over these columns: the features known at the fit, then newer words, then hashed pairs."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.known = int(arrays["known_features"][0])  # the number of features at the fit
        self.single = self.known + NEW_WORD_FEATURES  # the number of columns for single words
        self.stem_numbers = arrays["stem_numbers"]
        self._word_terms = unpack("word_terms", arrays, self.single)
        self.boilerplate = Boilerplate(arrays)

    def terms(self, tokens: Tokens) -> sp.csr_array:
        """Documents × `single`: stems without stop words, with the title's counted more and boilerplate less."""
        bounds = field_bounds(tokens)
        starts, documents = bounds[::2].astype(np.int32), len(bounds) // 2
        weights = np.repeat(np.tile(np.array([TITLE_WEIGHT, 1], np.float32), documents), np.diff(bounds))
        weights *= self.boilerplate.token_weights(tokens)
        new = tokens >= len(self.stem_numbers)
        known_words = (weights, np.where(new, GAP, tokens), starts)
        counts = sp.csr_array(known_words, shape=(documents, len(self.stem_numbers))) @ self._word_terms
        if new.any():
            rows = np.searchsorted(starts, np.flatnonzero(new), side="right") - 1
            counts = counts + sp.coo_array((weights[new], (rows, self._stems(tokens[new]))), counts.shape)
        counts.sort_indices()
        return counts

    def own_stems(self, tokens: Tokens) -> Tokens:
        """The stem of each token, with GAP in place of boilerplate."""
        stems = self._stems(tokens)
        stems[self.boilerplate.token_weights(tokens) < LEAST_OWN_WEIGHT] = GAP
        return stems

    def pairs(self, stems: Tokens, bounds: Integers, bits: int) -> sp.csr_array:
        """Documents × (`single` + 2**bits): all stems, and each pair of neighbouring ones.

        `stems` are from `own_stems`, and `bounds` are the `field_bounds` of the same tokens.
        """
        lengths = np.diff(bounds[::2])
        rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        is_word = stems != GAP
        is_pair = is_word[:-1] & is_word[1:]
        # Hash each pair of stem numbers to `bits` bits, by two rounds of multiplicative hashing.
        keys = (stems[:-1][is_pair].astype(np.uint64) << np.uint64(32)) | stems[1:][is_pair].astype(np.uint64)
        keys *= _FIBONACCI_HASH
        keys ^= keys >> np.uint64(29)
        hashed = ((keys * _FIBONACCI_HASH) >> np.uint64(64 - bits)).astype(np.int32) + self.single
        entries = count_pairs(
            np.concatenate([rows[is_word], rows[:-1][is_pair]]), np.concatenate([stems[is_word], hashed])
        )
        return from_entries(*entries, (len(lengths), self.single + (1 << bits)))

    def title_stems(self, stems: Tokens, bounds: Integers) -> sp.csr_array:
        """Documents × `single`, from the same arguments as `pairs`."""
        lengths = np.diff(bounds)[::2] - 1
        rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        in_titles = stems[ranges(bounds[:-1:2], lengths)]
        entries = count_pairs(rows[in_titles != GAP], in_titles[in_titles != GAP])
        return from_entries(*entries, (len(lengths), self.single))

    def _stems(self, tokens: Tokens) -> Tokens:
        """The stem's feature for each word id. Words newer than the fit are hashed."""
        stems: Tokens = self.stem_numbers.take(tokens, mode="clip")
        new = tokens >= len(self.stem_numbers)
        stems[new] = self.known + tokens[new] % NEW_WORD_FEATURES
        return stems
