"""The system under test, reached only through docman's public Python API."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from corpora import Corpus

import docman


class Subject:
    """Imports a corpus once, and hands out unlabelled copies of the collection.

    A document's id is its row in the corpus. Labels never go in with the documents.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        self._original = Path(self._scratch.name, "original")
        with docman.open(self._original, create=True) as collection:
            collection.add(
                docman.Document(id=str(row), title=title, text=text)
                for row, (title, text) in enumerate(zip(corpus.titles, corpus.texts, strict=True))
            )
            collection.similar(["0"], limit=1)  # builds whatever is built on first use

    @contextmanager
    def fresh(self) -> Iterator[docman.Collection]:
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(self._original, Path(scratch, "copy"))
            with docman.open(copy) as collection:
                yield collection
