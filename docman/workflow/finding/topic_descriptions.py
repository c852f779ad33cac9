"""Turn clusters of rows into topics: numbered, named, and with their typical documents."""

from itertools import count
from typing import NamedTuple

import numpy as np

from docman.arrays import Floats, Integers, unit_rows
from docman.clustering.hierarchy import Tree
from docman.polar.orthogonal import orthogonalize
from docman.polar.textbook import category_sums, defining_terms
from docman.space.snapshot import Snapshot
from docman.types.topics import Topic
from docman.workspace import Workspace
from docman.workspace import rows as row_maps

_WORDS = 8  # that describe a topic
_WORDS_IN_NAME = 3
_CANDIDATES_PER_EXAMPLE = 10
_TOO_ALIKE = 0.6  # two examples with this cosine show the same thing, as a message and its reply do


class _Leaves(NamedTuple):
    """The clusters at the ends of a tree."""

    rows: Integers
    clusters: Integers  # for each of the rows
    sums: Floats  # this and the rest: for each cluster
    columns: list[Integers]
    numbers: dict[int, int]


class TopicBuilder:
    """Makes `Topic` values, and numbers them in the order made, after `prefix`."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot, prefix: str, examples: int) -> None:
        self._workspace = workspace
        self._snapshot = snapshot
        self._prefix = prefix
        self._examples = examples
        self._terms = snapshot.space.terms
        self._numbers = count(1)

    def flat(self, rows: Integers, shares: Floats, min_share: float) -> list[Topic]:
        """Largest first. A document is in its best topic, and in each where its share reaches `min_share`."""
        nonempty, clusters = np.unique(shares.argmax(axis=1), return_inverse=True)
        sums = self._sums(rows, clusters)
        columns = _defining_columns(sums)
        topics = []
        for cluster in np.argsort(-np.bincount(clusters), kind="stable").tolist():
            share = shares[:, nonempty[cluster]]
            members = (clusters == cluster) | (share >= min_share)
            number = str(next(self._numbers))
            topics.append(self._topic(number, rows[members], sums[cluster], columns[cluster], share[members]))
        return topics

    def tree(self, rows: Integers, clusters: Integers, root: Tree) -> list[Topic]:
        """The two main branches, the larger first at every fork."""
        root = _larger_first(root, np.bincount(clusters))
        sums = self._sums(rows, clusters)
        numbers = {leaf: next(self._numbers) for leaf in _leaves(root)}
        leaves = _Leaves(rows, clusters, sums, _defining_columns(sums), numbers)
        return [self._branch(tree, leaves) for tree in ([root] if isinstance(root, int) else root)]

    def _branch(self, tree: Tree, every: _Leaves) -> Topic:
        rows, clusters, sums, columns, numbers = every
        if isinstance(tree, int):
            return self._topic(str(numbers[tree]), rows[clusters == tree], sums[tree], columns[tree])
        leaves = _leaves(tree)
        number = f"{numbers[leaves[0]]}-{numbers[leaves[-1]]}"
        # A branch is described by what sets it apart from all the other clusters together.
        own_sum = sums[leaves].sum(axis=0)
        other_sum = np.delete(sums, leaves, axis=0).sum(axis=0)
        own_columns = _defining_columns(np.array([own_sum, other_sum]))[0]
        children = tuple(self._branch(child, every) for child in tree)
        return self._topic(number, rows[np.isin(clusters, leaves)], own_sum, own_columns, children=children)

    def wordless(self, rows: Integers) -> Topic:
        """The topic of the documents that have no words to be clustered by."""
        ids = tuple(row_maps.ids_of(self._workspace, self._snapshot, rows))
        shown = rows[: self._examples]
        examples = tuple(row_maps.hits(self._workspace, self._snapshot, shown, np.zeros(len(shown))))
        return Topic(f"{self._prefix}{next(self._numbers)}", "(too few words)", len(rows), (), examples, ids)

    def _sums(self, rows: Integers, clusters: Integers) -> Floats:
        """The sum of each cluster's term vectors."""
        classes = np.full(len(self._snapshot), -1)
        classes[rows] = clusters
        return category_sums(self._terms, classes, int(clusters.max()) + 1)

    def _topic(
        self,
        number: str,
        rows: Integers,
        term_sum: Floats,
        columns: Integers,
        shares: Floats | float = 1,
        children: tuple[Topic, ...] = (),
    ) -> Topic:
        typicality = shares * (self._terms[rows] @ unit_rows(term_sum))
        order = np.argsort(-typicality, kind="stable")
        rows, typicality = rows[order], typicality[order]
        shown = self._diverse(rows)
        words = self._words(columns) or self._words(defining_terms(term_sum[None], _WORDS)[0])
        return Topic(
            number=self._prefix + number,
            name=", ".join(words[:_WORDS_IN_NAME]) or "(no name)",
            size=len(rows),
            words=words,
            examples=tuple(row_maps.hits(self._workspace, self._snapshot, rows[shown], typicality[shown])),
            ids=tuple(row_maps.ids_of(self._workspace, self._snapshot, rows)),
            children=children,
        )

    def _words(self, columns: Integers) -> tuple[str, ...]:
        names = row_maps.term_names(self._workspace, self._snapshot, columns)
        # Single characters go last: in Chinese, one tells a reader less than a pair.
        names.sort(key=lambda name: len(name) == 1)
        return tuple(dict.fromkeys(filter(None, names)))[:_WORDS]

    def _diverse(self, rows: Integers) -> list[int]:
        """Positions of the first rows, passing over those too like an earlier one while there are others."""
        candidates = self._terms[rows[: _CANDIDATES_PER_EXAMPLE * self._examples]]
        taken: list[int] = []
        passed: list[int] = []
        likeness = np.zeros(candidates.shape[0])  # the greatest cosine to one of those taken
        for position in range(len(likeness)):
            if len(taken) == self._examples:
                break
            if likeness[position] >= _TOO_ALIKE:
                passed.append(position)
                continue
            taken.append(position)
            likeness = np.maximum(likeness, candidates @ candidates[[position]].toarray()[0])
        return sorted((taken + passed)[: self._examples])


def _defining_columns(sums: Floats) -> list[Integers]:
    """The columns of each cluster's own words: orthogonalizing the sums removes those that they share."""
    used = np.flatnonzero(sums.any(axis=0))
    polar_rows = orthogonalize(unit_rows(sums[:, used]))
    return [used[best] for best in defining_terms(polar_rows, 4 * _WORDS)]  # some columns have no word


def _leaves(tree: Tree) -> list[int]:
    return [tree] if isinstance(tree, int) else [*_leaves(tree[0]), *_leaves(tree[1])]


def _larger_first(tree: Tree, sizes: Integers) -> Tree:
    if isinstance(tree, int):
        return tree
    larger, smaller = sorted(tree, key=lambda branch: -sizes[_leaves(branch)].sum())
    return _larger_first(larger, sizes), _larger_first(smaller, sizes)
