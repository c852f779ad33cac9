"""A group's labels as problems for the learner, and the models fitted to them."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from docman.arrays import Integers, Mask
from docman.labels import acceptances, asking
from docman.labels.decisions import Decided, decided_rows
from docman.polar import learner
from docman.polar.model import Guesses, Model
from docman.polar.names import Names
from docman.polar.questions import labels_since_new_category
from docman.polar.vectors import Labels, Vectors
from docman.space.snapshot import Snapshot
from docman.store import descriptions
from docman.store.labels import Decision, Ledger
from docman.threads import single_threaded_blas
from docman.workspace import Workspace, rows

NONE = -1  # stands for "none of these" in arrays of category ids


@dataclass(frozen=True, eq=False)
class Problem:
    """Categories of which a document has at most one: an exclusive group, or a single tag."""

    ids: Integers  # the category of each column of the labels; the last is NONE
    labels: Labels  # the training data, in which exact copies count once
    known: Labels  # also the copies
    offered: Mask  # for each of `labels`, whether docman chose the document
    declined: Integers  # the rows called "none of these" before the newest category existed
    since_new_category: int = 0  # the number of labels since a category last got its first example

    @classmethod
    def without_categories(cls) -> "Problem":
        nothing = Labels(np.zeros(0, np.intp), np.zeros((0, 1), bool))
        return cls(np.array([NONE]), nothing, nothing, np.zeros(0, bool), nothing.rows)

    @property
    def none(self) -> int:
        return self.labels.none

    def column(self, category: int) -> int:
        return int(np.flatnonzero(self.ids == category)[0])


@dataclass(frozen=True, eq=False)
class Fit:
    """A model, with the unlabelled rows that it was fitted beside and its guesses for them."""

    model: Model
    sample: Integers
    guesses: Guesses


@dataclass(frozen=True, eq=False)
class GroupState:
    """One group at one state of the documents and labels. Everything is derived on first use."""

    workspace: Workspace
    snapshot: Snapshot
    ledger: Ledger

    @property
    def stamp(self) -> str:
        settings = self.workspace.config
        return f"{self.snapshot.stamp} {self.ledger.stamp} {self.method} {settings.filing.precision}"

    @property
    def method(self) -> learner.Method:
        return self.workspace.config.learner.method

    @property
    def exclusive(self) -> bool:
        return self.ledger.group.exclusive

    def name(self, category: int | None) -> str | None:
        return None if category is None else self.ledger.catalogue.names.get(category)

    @cached_property
    def vectors(self) -> Vectors:
        if not self.ledger.catalogue.names:  # nothing to learn yet, so spare building the other views
            return Vectors(self.snapshot.space.terms, self.snapshot.space.context)
        has_imported_labels = any(one.origin == "import" for one in self.ledger.decisions.values())
        return sorting_vectors(self.snapshot, self.method, with_place=not has_imported_labels)

    @cached_property
    def descriptions(self) -> dict[int, str]:
        """The description of each described category, which may be empty."""
        with self.workspace.database.read() as db:
            standing = descriptions.standing(db)
        return {id: standing[id] for id in self.ledger.catalogue.names if id in standing}

    def learn(self, problem: Problem) -> Callable[[Labels, Vectors], Model]:
        """Fits a model of a problem to any of its labels, beside a sample of unlabelled documents."""
        return partial(
            learner.fit, self.vectors, method=self.method, tag=not self.exclusive, names=self._names(problem)
        )

    def _name_texts(self, problem: Problem) -> tuple[tuple[str, bool], ...]:
        """For each of a problem's categories, the text that guides sorting, and whether it was described."""
        names, described = self.ledger.catalogue.names, self.descriptions
        return tuple(
            (f"{names[id]} {described.get(id, '')}", id in described) for id in problem.ids[:-1].tolist()
        )

    def _names(self, problem: Problem) -> Names | None:
        named, space = self._name_texts(problem), self.snapshot.space
        if not named or self.method != "default":
            return None

        def embed() -> Names:
            texts, described = zip(*named, strict=True)
            terms, _ = space.embed(rows.tokens_of(self.workspace, [""] * len(texts), texts))
            return Names(np.arange(len(texts)), terms, space.embed_meaning(texts), np.array(described))

        name = ("names", *self.key_of(problem))
        return self.workspace.memoize(name, (self.snapshot.stamp, named), embed)

    @cached_property
    def decided(self) -> Decided:
        return decided_rows(self.snapshot, self.ledger)

    @cached_property
    def problems(self) -> list[Problem]:
        decided, ids = self.decided, list(self.ledger.catalogue.names)
        parts = [ids] if self.exclusive else [[id] for id in ids]
        return _problems(
            self.snapshot, {**decided.own, **decided.shared}, parts, ids, exclusive=self.exclusive
        )

    def key_of(self, problem: Problem) -> tuple[int, int | None]:
        """What names a problem in a cache, whatever its labels: the group, and the tag if it is one."""
        return self.ledger.group.id, None if self.exclusive else int(problem.ids[0])

    def problem_of(self, category: int) -> Problem:
        return next(problem for problem in self.problems if category in problem.ids)

    @cached_property
    def distinct(self) -> Mask:
        """The rows that can be learned from: present, with words, and not a copy of an earlier one."""

        def find() -> Mask:
            snapshot = self.snapshot
            has_words = np.diff(snapshot.space.terms.indptr) > 0
            return np.asarray(asking.askable_rows(snapshot) & has_words)

        return self.workspace.memoize("distinct rows", self.snapshot.stamp, find)

    def fit(self, problem: Problem) -> Fit:
        labels = problem.labels
        digest = hashlib.blake2b(labels.rows.tobytes() + labels.allowed.tobytes()).digest()
        name = ("fit", *self.key_of(problem))
        stamp = (
            self.snapshot.stamp,
            digest,
            self._name_texts(problem),
            *self.vectors.views,
        )
        return self.workspace.memoize(name, stamp, lambda: self._fit(problem))

    @single_threaded_blas()  # the matrices are too small to share
    def _fit(self, problem: Problem) -> Fit:
        unsettled = self.distinct.copy()
        unsettled[problem.known.rows[problem.known.classes >= 0]] = False
        sample = learner.sample_rows(np.flatnonzero(unsettled), seed=len(problem.labels))
        vectors = self.vectors[sample]
        model = self.learn(problem)(problem.labels, vectors)
        return Fit(model, sample, model.guess(vectors, problem.known.within(sample), model.sample_scores))

    def guess(self, problem: Problem, chosen: Integers) -> Guesses:
        """The model's guesses for some rows. Exact copies get the same."""
        originals, places = np.unique(self.snapshot.original[chosen], return_inverse=True)
        model = self.fit(problem).model
        if 2 * len(originals) > len(self.snapshot):  # scoring all is faster than copying most
            return model.guess(self.vectors, problem.known).take(originals[places])
        return model.guess(self.vectors[originals], problem.known.within(originals)).take(places)

    def settled(self, problem: Problem) -> Labels:
        """The rows about which nothing is left to ask. "None of these" stands until a later category fits."""
        decided = problem.known[problem.known.classes >= 0]
        if not len(problem.declined):
            return decided
        guesses = self.guess(problem, problem.declined)
        standing = problem.declined[
            ((guesses.best == problem.none) | guesses.far) & (self.accepted(problem)[problem.declined] < 0)
        ]
        classes = np.concatenate([decided.classes, np.full(len(standing), problem.none)])
        return Labels.of_classes(np.concatenate([decided.rows, standing]), classes, problem.none)

    @cached_property
    def skipped(self) -> Integers:
        """The rows that stand for the skipped documents, in the order skipped."""
        return asking.skipped_rows(self.workspace, self.snapshot, asking.Asker(self.ledger.group.id))

    def accepted(self, problem: Problem) -> Integers:
        """For each row, the column in which it was accepted and that no label overrides; else -1."""
        category = acceptances.accepted_into(
            self.workspace, self.snapshot, self.ledger.catalogue, problem.ids.item(0)
        )
        taken = np.flatnonzero(category != acceptances.NOT_ACCEPTED)
        columns = np.full(len(self.snapshot), -1, np.int32)
        columns[taken] = np.searchsorted(problem.ids[:-1], category[taken])
        known = problem.known
        ruled_out = ~known.allowed[np.arange(len(known)), columns[known.rows]]
        columns[known.rows[(known.classes >= 0) | ruled_out]] = -1
        return columns


def sorting_vectors(snapshot: Snapshot, method: learner.Method, *, with_place: bool) -> Vectors:
    """The views that a method sorts by.

    Labels may have been read from the documents' folders or file names. Their place would then give those labels
    away, and say nothing of any other document, so it is left out of a group with imported labels.
    """
    if method != "default":
        return Vectors(snapshot.space.terms, snapshot.space.context)
    views = dict(snapshot.space.views)
    for name in ("sender", "place"):
        if not views[name].nnz or (name == "place" and not with_place):
            del views[name]
    return Vectors.of_views(views)


def group_state(workspace: Workspace, group: str | None) -> GroupState:
    """The group as it stands now."""
    ledger, snapshot = workspace.ledger(group), workspace.snapshot()
    stamp = (snapshot.stamp, ledger.stamp)
    return workspace.memoize(
        ("group state", ledger.group.id), stamp, lambda: GroupState(workspace, snapshot, ledger)
    )


def _problems(
    snapshot: Snapshot,
    decisions: Mapping[int, Decision],
    parts: list[list[int]],
    ids: list[int],
    *,
    exclusive: bool,
) -> list[Problem]:
    # Newest first, so that of copies with different labels the latest is the one that is trained on.
    newest_first = sorted(decisions, key=lambda row: -decisions[row].label_id)
    decided, columns = np.array(newest_first, np.intp), {id: at for at, id in enumerate(ids)}

    def table(categories: list[frozenset[int]]) -> Mask:
        cells = np.zeros((len(decided), len(ids)), bool)
        at = np.repeat(np.arange(len(decided)), [len(some) for some in categories])
        cells[at, [columns[id] for some in categories for id in some]] = True
        return cells

    members = table([decisions[row].members for row in newest_first])
    rejected = table([decisions[row].rejected for row in newest_first])
    offered = np.array([decisions[row].offer is not None for row in newest_first], bool)
    said_none = np.array([decisions[row].none for row in newest_first], bool)

    def problem(part: list[int]) -> Problem:
        own_columns = [columns[id] for id in part]
        is_member, is_rejected = members[:, own_columns], rejected[:, own_columns]
        # A member may be nothing else. Any other document may be whatever it was not rejected from, or none.
        has_category = is_member.any(axis=1, keepdims=True)
        allowed = np.hstack([np.where(has_category, is_member, ~is_rejected), ~has_category])
        # A label on one tag says nothing of another.
        informative = np.flatnonzero(exclusive | ~allowed.all(axis=1))
        known = Labels(decided[informative], allowed[informative])
        one_of_each_copy = np.unique(snapshot.original[known.rows], return_index=True)[1]
        return Problem(
            ids=np.array([*part, NONE]),
            labels=known[one_of_each_copy],
            known=known,
            offered=offered[informative][one_of_each_copy],
            declined=known.rows[said_none[informative] & (known.classes < 0)],
            since_new_category=labels_since_new_category(known.classes[::-1]),
        )

    return [problem(part) for part in parts]
