"""How a document looks, whatever it is about. Three views of its beginning:

- `opening`: its first words, stop words and numbers included, the earlier ones counting more;
- `form`: the principal components of the opening, the layout (the first word of each line) and the text's shape,
  in which "Total: 12.50" is "Aaa: 99.99";
- `proportions`: its length, the lengths of its lines, and its shares of digits, capitals and punctuation.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from docman.arrays import Arrays, Floats, Integers, Matrix, count_pairs, unit_rows
from docman.space import hashing
from docman.space.sparse import from_entries
from docman.space.topics import Projection
from docman.store.beginnings import Beginning
from docman.text import GAP, encode
from docman.text.encoding import field_bounds

CHARACTERS = 2000  # of each document; about a page
DIMENSIONS = 64
OPENING_WORDS = 40
OPENING_HALF_AT = 15  # the word in this place counts half as much as the first
SHAPE_WEIGHT = 0.7  # in `form`, beside 1 each for the opening and the layout

_OPENING_CHARACTERS = 400
_FIRST_WORD_OF_LINE = re.compile(r"^[^\w\n]*(\w{1,20})", re.MULTILINE)

# A character's shape is one of these kinds, or one kind for each mark of ASCII.
_LOWER, _UPPER, _DIGIT, _SPACE, _NEWLINE, _OTHER = range(6)
_MARKS = "\t.,:;-_/\\()[]<>@#$%&*+=|!?'\""
_KINDS = _OTHER + 1 + len(_MARKS)
_SHAPE_GRAM = 4


class Counts(NamedTuple):
    """What is measured of some documents, before any weighting."""

    opening: sp.csr_array
    layout: sp.csr_array
    shape: sp.csr_array
    proportions: Floats


def count(documents: Sequence[Beginning]) -> Counts:
    # Every text ends in a line break, so that no line runs on into the next document.
    texts = [
        f"{title}\n{text}".replace("\r", "").lstrip()[:CHARACTERS] + "\n" for title, text, _ in documents
    ]
    code_points = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), np.uint32)
    kinds = _kind_table().take(code_points, mode="clip")
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) for text in texts])
    lengths = np.array([document.length for document in documents])
    opening, layout = _count_words(texts)
    return Counts(opening, layout, _count_shapes(kinds, rows, len(texts)), _proportions(kinds, rows, lengths))


def fit(sample: Counts) -> Arrays:
    """The arrays that `views` needs."""
    arrays: Arrays = {
        "opening.idf": hashing.inverse_frequencies(sample.opening),
        "layout.idf": hashing.inverse_frequencies(sample.layout),
        "shape.idf": hashing.inverse_frequencies(sample.shape),
    }
    _, together = _weighted(sample, arrays)
    projection = Projection.fit(together, DIMENSIONS)
    documents = max(1, len(sample.proportions))
    means = sample.proportions.sum(axis=0) / documents
    variances = np.square(sample.proportions - means).sum(axis=0) / documents
    return arrays | {
        "form.columns": projection.columns,
        "form.axes": projection.axes,
        "form.mean": projection.project(together).sum(axis=0) / documents,
        "proportions.mean": means,
        # The floor keeps a measure that hardly varies from being blown up into noise.
        "proportions.deviation": np.sqrt(variances) + np.float32(0.01),
    }


def views(counts: Counts, fitted: Mapping[str, NDArray[Any]]) -> dict[str, Matrix]:
    """A row of each view for each document. The dense ones are centred."""
    opening, together = _weighted(counts, fitted)
    projected = Projection(fitted["form.columns"], fitted["form.axes"]).project(together)
    standardised = (counts.proportions - fitted["proportions.mean"]) / fitted["proportions.deviation"]
    return {
        "opening": opening,
        "form": unit_rows(projected - fitted["form.mean"]),
        "proportions": standardised.clip(-3, 3) / np.float32(standardised.shape[1] ** 0.5),
    }


def _weighted(counts: Counts, fitted: Mapping[str, NDArray[Any]]) -> tuple[sp.csr_array, sp.csr_array]:
    """The opening, and the opening side by side with the layout and the shape."""
    opening = hashing.weighted(counts.opening, fitted["opening.idf"])
    layout = hashing.weighted(counts.layout, fitted["layout.idf"])
    shape = np.float32(SHAPE_WEIGHT) * hashing.weighted(counts.shape, fitted["shape.idf"])
    return opening, sp.hstack([opening, layout, shape], format="csr")


def _count_words(texts: Sequence[str]) -> tuple[sp.csr_array, sp.csr_array]:
    """The counts of the opening and of the layout. They are tokenised together, as a title and a text."""
    openings = [text[:_OPENING_CHARACTERS] for text in texts]
    line_starts = [" ".join(_FIRST_WORD_OF_LINE.findall(text)) for text in texts]
    encoded = encode(openings, line_starts)
    columns = hashing.columns_of(encoded.words).take(encoded.tokens)
    bounds = field_bounds(encoded.tokens)
    fields = np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))
    places = np.arange(len(fields)) - bounds[fields]

    def counted(chosen: NDArray[np.bool_], weights: Floats) -> sp.csr_array:
        chosen = chosen & (encoded.tokens != GAP)
        shape = (len(texts), hashing.WIDTH)
        counts = from_entries(fields[chosen] // 2, columns[chosen], weights[chosen], shape)
        counts.sum_duplicates()
        return counts

    in_opening = fields % 2 == 0
    opening = counted(in_opening & (places < OPENING_WORDS), 1 / (1 + places / OPENING_HALF_AT))
    return opening, counted(~in_opening, np.ones(len(fields)))


def _count_shapes(kinds: Integers, rows: Integers, documents: int) -> sp.csr_array:
    """Counts of each run of four kinds of character. A repeat of one kind is cut to two characters first."""
    kept = np.ones(len(kinds), bool)
    kept[2:] = (kinds[2:] != kinds[1:-1]) | (kinds[2:] != kinds[:-2]) | (rows[2:] != rows[:-2])
    kinds, rows = kinds[kept], rows[kept]
    starts = max(0, len(kinds) - _SHAPE_GRAM + 1)
    grams = np.zeros(starts, np.int32)
    for offset in range(_SHAPE_GRAM):
        grams = grams * _KINDS + kinds[offset : offset + starts]
    within_a_document = rows[:starts] == rows[_SHAPE_GRAM - 1 :]
    entries = count_pairs(rows[:starts][within_a_document], grams[within_a_document] % hashing.WIDTH)
    return from_entries(*entries, (documents, hashing.WIDTH))


def _proportions(kinds: Integers, rows: Integers, text_lengths: Integers) -> Floats:
    documents = len(text_lengths)
    by_kind = np.bincount(rows * _KINDS + kinds, minlength=documents * _KINDS).reshape(documents, _KINDS)
    shares = by_kind / by_kind.sum(axis=1, keepdims=True)
    marks = shares[:, _OTHER + 1 :]

    line_ends = np.flatnonzero(kinds == _NEWLINE)
    line_lengths = np.diff(line_ends, prepend=-1) - 1
    filled = line_lengths > 1
    line_rows, line_lengths = rows[line_ends[filled]], line_lengths[filled]
    lines = np.bincount(line_rows, minlength=documents)

    def mean_over_lines(values: NDArray[Any]) -> Floats:
        return np.asarray(np.bincount(line_rows, values, minlength=documents) / lines.clip(1))

    mean_length = mean_over_lines(line_lengths)
    length_deviation = np.sqrt(mean_over_lines(np.square(line_lengths - mean_length[line_rows])))
    sizes = np.log1p([text_lengths, lines, mean_length, length_deviation])
    line_shares = [lines / by_kind[:, _NEWLINE], mean_over_lines(line_lengths < 20)]
    character_shares = [
        *(shares[:, kind] for kind in (_LOWER, _UPPER, _DIGIT, _SPACE)),
        *(marks[:, _MARKS.index(mark)] for mark in ".,:"),
        marks.sum(axis=1) + shares[:, _OTHER],
    ]
    return np.vstack([sizes, line_shares, np.sqrt(character_shares)]).T.astype(np.float32)


@cache
def _kind_table() -> NDArray[np.uint8]:
    """The kind of each character of Unicode's basic plane. Letters without case count as lower case."""
    characters = np.arange(0x10000, dtype=np.uint32).view("U1")
    table = np.full(len(characters), _OTHER, np.uint8)
    table[np.strings.isalpha(characters)] = _LOWER
    table[np.strings.isupper(characters)] = _UPPER
    table[np.strings.isdigit(characters)] = _DIGIT
    table[np.strings.isspace(characters)] = _SPACE
    table[ord("\n")] = _NEWLINE
    table[[ord(mark) for mark in _MARKS]] = np.arange(_OTHER + 1, _KINDS)
    return table
