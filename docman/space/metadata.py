"""What is known of a document besides its text. Two views:

- `sender`: who wrote it, to whom, and in which type of file;
- `place`: the folders that it lies in, and the words of its file's name.

Other fields are left out, since one of them may be the very column that labels were read from.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from docman.arrays import Arrays, Integers
from docman.space import hashing
from docman.space.sparse import from_entries, unpack
from docman.store.beginnings import Provenance

PEOPLE_FIELDS = ("from", "sender", "author", "authors", "journal", "to")
_MOST_PEOPLE = 3  # in one field
_NEAREST_FOLDERS = 3
_ADDRESS = re.compile(r"[\w.+-]{1,64}@([\w.-]+)")
_LETTERS = re.compile(r"[^\W\d_]{2,}")

Counts = dict[str, sp.csr_array]  # by view


def count(documents: Sequence[Provenance]) -> Counts:
    return {
        "sender": _counted([set(_sender_features(document)) for document in documents]),
        "place": _counted([set(_place_features(document.source)) for document in documents]),
    }


def fit(sample: Counts) -> Arrays:
    """The arrays that `views` needs."""
    return {f"{name}.idf": hashing.inverse_frequencies(counts) for name, counts in sample.items()}


def views(counts: Counts, fitted: Mapping[str, NDArray[Any]]) -> dict[str, sp.csr_array]:
    return {name: hashing.weighted(matrix, fitted[f"{name}.idf"]) for name, matrix in counts.items()}


def is_current(arrays: Mapping[str, NDArray[Any]], rows: Integers, documents: Sequence[Provenance]) -> bool:
    """Whether some rows of the stored views are still those of these documents."""
    return not any(
        (unpack(name, arrays, hashing.WIDTH)[rows] != view).nnz
        for name, view in views(count(documents), arrays).items()
    )


def _sender_features(document: Provenance) -> Iterator[str]:
    metadata = json.loads(document.metadata)
    for field in PEOPLE_FIELDS:
        value = metadata.get(field) or []
        for person in (value if isinstance(value, list) else [value])[:_MOST_PEOPLE]:
            name = str(person).casefold()[:200]
            if address := _ADDRESS.search(name):
                yield f"{field} {address[0]}"
                yield f"{field} domain {address[1]}"
            else:
                yield f"{field} {name}"
    _, dot, extension = document.source.rpartition(".")
    if dot and extension.isalnum():
        yield f"type {extension.casefold()}"


def _place_features(source: str) -> Iterator[str]:
    *folders, file = source.casefold().replace("\\", "/").split("/")
    yield from (f"folder {folder}" for folder in folders[-_NEAREST_FOLDERS:])
    yield from (f"name {word}" for word in _LETTERS.findall(file.rsplit(".", 1)[0]))


def _counted(features: Sequence[set[str]]) -> sp.csr_array:
    rows = np.repeat(np.arange(len(features), dtype=np.int32), [len(own) for own in features])
    columns = hashing.columns_of(feature for own in features for feature in own)
    counts = from_entries(rows, columns, np.ones(len(rows)), (len(features), hashing.WIDTH))
    counts.sum_duplicates()
    return counts
