"""Choose the documents to cluster, cluster them, and open a topic into subtopics."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from docman.arrays import Mask
from docman.clustering.discovery import MOST_TOPICS, KMeansParameters, flat_topics, topic_tree
from docman.clustering.documents import Documents
from docman.errors import InputError
from docman.space.snapshot import Snapshot
from docman.types.topics import Topic, numbered_topic
from docman.workflow.finding import searching
from docman.workflow.finding.topic_descriptions import TopicBuilder
from docman.workspace import Workspace
from docman.workspace import rows as row_maps
from docman.workspace.arguments import check_limit

SOFT_SHARE = 0.25
"""With soft membership, a document is also in each topic in which it has this share."""


@dataclass(frozen=True)
class TopicOptions:
    """How one set of documents is to be clustered and shown."""

    k: int | None
    tree: bool
    soft: bool
    seed: int
    examples: int

    def __post_init__(self) -> None:
        if self.k is not None and not 1 <= self.k <= MOST_TOPICS:
            raise InputError(
                f"The number of topics is {self.k}, but must be from 1 to {MOST_TOPICS}. "
                "For finer ones, open a topic into subtopics."
            )
        if self.tree and self.soft:
            raise InputError("In a tree each document has one place. Ask for a tree or for soft membership.")
        check_limit(self.seed, "seed")
        check_limit(self.examples, "number of examples")


def topics(
    workspace: Workspace,
    options: TopicOptions,
    *,
    query: str | None,
    ids: Iterable[str] | None,
    unrelated: bool,
    group: str | None,
    inside: str | None,
    subtopics: int | None,
) -> list[Topic]:
    subtopic_options = replace(options, k=subtopics)
    snapshot = workspace.snapshot()
    chosen = snapshot.alive.copy()
    if query is not None:
        chosen &= searching.matching_rows(workspace, snapshot, query)[0]
    if ids is not None:
        chosen &= _mask(workspace, snapshot, ids)
    if unrelated:
        chosen &= _unrelated(workspace, snapshot, group)
    found = _memoized_topics(workspace, snapshot, chosen, options, "")
    steps = inside.split(".") if inside else []
    for depth in range(1, len(steps) + 1):
        number = ".".join(steps[:depth])
        chosen = _mask(workspace, snapshot, numbered_topic(found, number).ids)
        found = _memoized_topics(workspace, snapshot, chosen, subtopic_options, f"{number}.")
    return found


def kmeans_parameters(workspace: Workspace, seed: int) -> KMeansParameters:
    settings = workspace.config.topics
    return KMeansParameters(settings.seeding, settings.restarts, settings.iterations, seed)


def _mask(workspace: Workspace, snapshot: Snapshot, ids: Iterable[str]) -> Mask:
    mask = np.zeros(len(snapshot), bool)
    mask[row_maps.rows_of(workspace, snapshot, ids)] = True
    return mask


def _unrelated(workspace: Workspace, snapshot: Snapshot, group: str | None) -> Mask:
    """What the model puts near no category, and what people have labelled as none of these."""
    from docman.workflow.review import verdicts
    from docman.workflow.review.state import NONE, group_state

    state = group_state(workspace, group)
    found = verdicts.outcome(state).verdicts
    labelled_none = (found.status == verdicts.LABELED) & (found.best == NONE)
    related = found.rows[(found.status != verdicts.UNRELATED) & ~labelled_none]
    return ~np.isin(snapshot.keys, state.snapshot.keys[related])


def _memoized_topics(
    workspace: Workspace, snapshot: Snapshot, chosen: Mask, options: TopicOptions, prefix: str
) -> list[Topic]:
    """Keeps the last result of each depth, so that opening a topic does not find its parents again."""
    stamp = snapshot.stamp, hashlib.blake2b(chosen.tobytes()).digest(), options, prefix
    name = "topics", prefix.count(".")
    return list(
        workspace.memoize(name, stamp, lambda: _cluster(workspace, snapshot, chosen, options, prefix))
    )


def _cluster(
    workspace: Workspace, snapshot: Snapshot, chosen: Mask, options: TopicOptions, prefix: str
) -> list[Topic]:
    if not chosen.any():
        return []
    space = snapshot.space
    has_words = np.diff(space.terms.indptr) > 0
    rows = np.flatnonzero(chosen & has_words)
    # Exact copies are clustered once, so that they stay together and do not make a topic by their number.
    distinct, position = np.unique(snapshot.original[rows], return_inverse=True)
    builder = TopicBuilder(workspace, snapshot, prefix, options.examples)
    found = []
    if len(rows):
        workspace.progress("Finding topics", 0, None)
        documents = Documents(space.terms, space.topics, space.graph).select(distinct.astype(np.int32))
        parameters = kmeans_parameters(workspace, options.seed)
        if options.tree:
            clusters, tree = topic_tree(documents, options.k, parameters)
            found = builder.tree(rows, clusters[position], tree)
        else:
            shares = flat_topics(documents, options.k, parameters)[position]
            found = builder.flat(rows, shares, SOFT_SHARE if options.soft else np.inf)
        workspace.progress("Finding topics", 1, 1)
    wordless = np.flatnonzero(chosen & ~has_words)
    return [*found, builder.wordless(wordless)] if len(wordless) else found
