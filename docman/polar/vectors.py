"""Documents as the sorting learners see them, and what people have said about some of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from docman.arrays import Floats, Integers, Mask, Matrix


@dataclass(frozen=True)
class Vectors:
    """Several views of the same documents, each a matrix with a row for every document.

    Every learner has the views "words" and "topic". Sorting has others too.
    """

    terms: Matrix  # "words": sparse tf-idf
    context: Floats  # "topic": the document's topic vector (LSA), smoothed over the neighbour graph
    others: Mapping[str, Matrix] = field(default_factory=dict)

    @classmethod
    def of_views(cls, views: Mapping[str, Matrix]) -> Vectors:
        others = dict(views)
        return cls(others.pop("words"), others.pop("topic"), others)

    @property
    def views(self) -> dict[str, Matrix]:
        return {"words": self.terms, "topic": self.context, **self.others}

    def __len__(self) -> int:
        return len(self.context)

    def __getitem__(self, rows: Integers | slice) -> Vectors:
        return Vectors.of_views({name: view[rows] for name, view in self.views.items()})

    def joined(self, other: Vectors) -> Vectors:
        def stacked(top: Matrix, bottom: Matrix) -> Matrix:
            return sp.vstack([top, bottom], "csr") if sp.issparse(top) else np.vstack([top, bottom])

        return Vectors.of_views({name: stacked(view, other.views[name]) for name, view in self.views.items()})


@dataclass(frozen=True)
class Labels:
    """What is known of some rows. The last of the columns stands for "none of these".

    `allowed` is (rows, columns): one True for "is A", all but one for "is not A".
    """

    rows: Integers
    allowed: Mask

    @classmethod
    def of_classes(cls, rows: Integers, classes: Integers, categories: int) -> Labels:
        """Labels that each name one class; the class `categories` is "none of these"."""
        return cls(np.asarray(rows), np.eye(categories + 1, dtype=bool)[classes])

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Integers | Mask) -> Labels:
        return Labels(self.rows[chosen], self.allowed[chosen])

    def within(self, rows: Integers) -> Labels:
        """The labels on some rows, which are in ascending order, renumbered as positions among them."""
        places = np.searchsorted(rows, self.rows)
        inside = np.append(rows, -1)[places] == self.rows  # a place may be one past the end
        return Labels(places[inside], self.allowed[inside])

    @property
    def none(self) -> int:
        """The column of "none of these", which is also the number of categories."""
        return int(self.allowed.shape[1]) - 1

    @cached_property
    def classes(self) -> Integers:
        """Each row's column, or -1 where several are still possible."""
        return np.where(self.allowed.sum(axis=1) == 1, self.allowed.argmax(axis=1), -1)

    @cached_property
    def sizes(self) -> Integers:
        """The number of examples in each column."""
        return np.bincount(self.classes[self.classes >= 0], minlength=self.none + 1)
