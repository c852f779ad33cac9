"""Turn clusters of rows into topics: numbered, named, and with their typical documents."""

from itertools import count

import numpy as np

from docman.clustering.arrays import unit_rows
from docman.clustering.hierarchy import Tree
from docman.polar.arrays import Floats, Integers
from docman.polar.orthogonal import orthogonalize
from docman.polar.textbook import category_sums, defining_terms
from docman.space.snapshot import Snapshot
from docman.types.topics import Topic
from docman.workspace import Workspace
from docman.workspace import rows as row_maps

_WORDS, _WORDS_IN_NAME = 8, 3
_CANDIDATES_PER_EXAMPLE = 10
_TOO_ALIKE = 0.6  # the cosine of two examples that would show the same thing, as a reply that quotes does


class Describer:
    """Numbers the topics in the order in which they are made, after `prefix`."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot, prefix: str, examples: int) -> None:
        self._workspace, self._snapshot, self._prefix, self._examples = workspace, snapshot, prefix, examples
        self._terms = snapshot.space.terms
        self._numbers = count(1)

    def flat(self, rows: Integers, shares: Floats, also_from: float) -> list[Topic]:
        """Largest first. A document is in its best topic, and in each where its share reaches `also_from`."""
        used, best = np.unique(shares.argmax(axis=1), return_inverse=True)
        sums = self._sums(rows, best)
        columns = _defining(sums)
        found = []
        for at in np.argsort(-np.bincount(best), kind="stable").tolist():
            share = shares[:, used[at]]
            members = (best == at) | (share >= also_from)
            number = str(next(self._numbers))
            found.append(self._topic(number, rows[members], sums[at], columns[at], share[members]))
        return found

    def tree(self, rows: Integers, clusters: Integers, root: Tree) -> list[Topic]:
        """The two main branches, the larger first at every fork."""
        sums, sizes = self._sums(rows, clusters), np.bincount(clusters)
        columns, numbers = _defining(sums), {}

        def describe(tree: Tree) -> Topic:
            if isinstance(tree, int):
                numbers[tree] = next(self._numbers)
                return self._topic(str(numbers[tree]), rows[clusters == tree], sums[tree], columns[tree])
            children, leaves = branches(tree), _leaves(tree)
            span = [numbers[leaf] for leaf in leaves]
            own, rest = sums[leaves].sum(axis=0), np.delete(sums, leaves, axis=0).sum(axis=0)
            members, defining = rows[np.isin(clusters, leaves)], _defining(np.array([own, rest]))[0]
            return self._topic(f"{min(span)}-{max(span)}", members, own, defining, children=children)

        def branches(fork: tuple[Tree, Tree]) -> tuple[Topic, ...]:
            return tuple(map(describe, sorted(fork, key=lambda tree: -sizes[_leaves(tree)].sum())))

        return [describe(root)] if isinstance(root, int) else list(branches(root))

    def wordless(self, rows: Integers) -> Topic:
        ids = tuple(row_maps.ids_of(self._workspace, self._snapshot, rows))
        shown = rows[: self._examples]
        examples = tuple(row_maps.hits(self._workspace, self._snapshot, shown, np.zeros(len(shown))))
        return Topic(f"{self._prefix}{next(self._numbers)}", "(too few words)", len(rows), (), examples, ids)

    def _sums(self, rows: Integers, clusters: Integers) -> Floats:
        classes = np.full(len(self._snapshot), -1)
        classes[rows] = clusters
        return category_sums(self._terms, classes, int(clusters.max()) + 1)

    def _topic(
        self,
        number: str,
        rows: Integers,
        total: Floats,
        columns: Integers,
        shares: Floats | float = 1,
        children: tuple[Topic, ...] = (),
    ) -> Topic:
        typicality = shares * (self._terms[rows] @ unit_rows(total))
        order = np.argsort(-typicality, kind="stable")
        rows, typicality = rows[order], typicality[order]
        shown = self._varied(rows)
        words = self._words(columns) or self._words(defining_terms(total[None], _WORDS)[0])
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
        names.sort(
            key=lambda name: len(name) == 1
        )  # a lone Chinese character tells a reader less than a pair
        return tuple(dict.fromkeys(filter(None, names)))[:_WORDS]

    def _varied(self, rows: Integers) -> list[int]:
        """Positions of the first rows, passing over those too like an earlier one while there are others."""
        candidates = self._terms[rows[: _CANDIDATES_PER_EXAMPLE * self._examples]]
        taken, passed = list[int](), list[int]()
        likeness = np.zeros(candidates.shape[0])
        for at in range(len(likeness)):
            if len(taken) == self._examples:
                break
            if likeness[at] >= _TOO_ALIKE:
                passed.append(at)
                continue
            taken.append(at)
            likeness = np.maximum(likeness, candidates @ candidates[[at]].toarray()[0])
        return sorted((taken + passed)[: self._examples])


def _defining(sums: Floats) -> list[Integers]:
    """The columns of each cluster's own words: orthogonalizing the sums removes those that they share."""
    used = np.flatnonzero(sums.any(axis=0))
    return [used[best] for best in defining_terms(orthogonalize(unit_rows(sums[:, used])), 4 * _WORDS)]


def _leaves(tree: Tree) -> list[int]:
    return [tree] if isinstance(tree, int) else [*_leaves(tree[0]), *_leaves(tree[1])]
