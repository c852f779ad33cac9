"""Run the trials: train each method on random samples of the known categories, and test it on the rest."""

from collections.abc import Iterable

import numpy as np

from docman.errors import InputError
from docman.evaluation import scoring, truth
from docman.evaluation.methods import CLUSTERINGS, Dataset
from docman.evaluation.replay import learning_curves
from docman.types.evaluation import METHODS, Evaluation
from docman.workflow.finding.topics import kmeans_parameters
from docman.workspace import Workspace
from docman.workspace.arguments import check_limit, id_list

MOST_TRIALS = 100
_FEW_TESTED = 100  # with fewer test documents, the result gets a warning


def evaluate(
    workspace: Workspace,
    *,
    column: str | None,
    group: str | None,
    category: str | None,
    methods: Iterable[str] | None,
    examples: int,
    trials: int,
    replay: int,
    seed: int,
) -> Evaluation:
    chosen = id_list(methods or METHODS)
    if unknown := [method for method in chosen if method not in METHODS]:
        raise InputError(f"There is no method {unknown[0]!r}. Choose among: {', '.join(METHODS)}.")
    if examples < 1 or not 1 <= trials <= MOST_TRIALS:
        raise InputError(f"Evaluating needs at least one example a category, and 1 to {MOST_TRIALS} trials.")
    if column is not None and group is not None:
        raise InputError("The true categories come from a column or from a group's labels. Name only one.")
    check_limit(replay, "number of answers to replay")
    check_limit(seed, "seed")

    snapshot = workspace.snapshot()
    known = truth.read(workspace, snapshot, column, group, category)
    dataset = Dataset(snapshot, known, kmeans_parameters(workspace, seed))
    random = np.random.default_rng(seed)
    if not snapshot.space.terms[known.rows].nnz:
        raise InputError("These documents have no words to learn from. See one with `docman show ID`.")
    splits = [scoring.split(known.classes, examples, random) for _ in range(trials)]
    classifiers = []
    for done, method in enumerate(chosen):
        workspace.progress("Comparing methods", done, len(chosen))
        outcomes = [(known.classes[test], dataset.classify(method, train, test)) for train, test in splits]
        classifiers.append(scoring.classifier_score(method, outcomes, known))
    workspace.progress("Comparing methods", len(chosen), len(chosen))

    clusterings = {method: dataset.clusters(method) for method in chosen if method in CLUSTERINGS}
    if clusterings:
        clusterings["true categories"] = known.classes.astype(np.int32)
    trained, tested = map(len, splits[0])
    notes = list(known.notes)
    if tested < _FEW_TESTED:
        notes.append(f"With only {tested} documents to test on, these figures are rough.")
    if column is None:
        notes.append(
            "Documents labelled in review are the hard ones, so figures on them understate the rest."
        )
    return Evaluation(
        documents=len(known.rows),
        examples=trained,
        tested=tested,
        trials=trials,
        classifiers=tuple(classifiers),
        clusterings=tuple(
            scoring.clustering_score(method, clusters, known, dataset.terms)
            for method, clusters in clusterings.items()
        ),
        curves=learning_curves(workspace, dataset, replay, trials, random) if replay else (),
        notes=tuple(notes),
    )
