"""Why the model thinks what it does: about one document, a category, or a label."""

from collections.abc import Iterator

import numpy as np

from docman.arrays import Floats, Integers, dense, largest
from docman.errors import InputError, NotEnoughLabelsError
from docman.labels import asking
from docman.polar.scorers import AMBIGUOUS_MARGIN, Linear
from docman.polar.textbook import defining_terms, polar_rows
from docman.stats import validation
from docman.store.offers import Offer
from docman.threads import single_threaded_blas
from docman.types.review import Doubt, Example, Explanation, TellingPassage, ViewReason, WordWeight
from docman.workflow.highlights import whole_passage
from docman.workflow.review import books, status
from docman.workflow.review.state import NONE, GroupState, Problem, group_state
from docman.workspace import Workspace, rows
from docman.workspace.arguments import check_limit

_WORDS_SHOWN = 8
_TELLING_WORDS = 12
_EXAMPLES_A_SIDE = 2
_DEFINING_TERMS = 30_000
# For each view: how to say that a document is like some others in it, and that it speaks against them.
_IN_PLAIN_WORDS = {
    "words": ("uses the words of {}", "has words that count against {}"),
    "topic": ("is on the topics of {}", "has a topic that counts against {}"),
    "meaning": ("is close in meaning to {}", "has a meaning that counts against {}"),
    "opening": ("starts like {}", "has an opening that counts against {}"),
    "form": ("is laid out like {}", "has a layout that counts against {}"),
    "proportions": ("has the length and look of {}", "has a length and look that count against {}"),
    "sender": ("has the sender or file type of {}", "has a sender or file type that counts against {}"),
    "place": ("has the folder or file name of {}", "has a folder or file name that counts against {}"),
}


def explain(
    workspace: Workspace, id: str, category: str | None, against: str | None, group: str | None
) -> Explanation:
    state = group_state(workspace, group)
    row = rows.rows_of(workspace, state.snapshot, [id])
    status.require_labels(state)
    row = state.snapshot.original[row]
    problem, first, second = _columns_to_compare(state, row, category, against)
    model, vectors = state.fit(problem).model, state.vectors[row]
    scores = model.scores(vectors)[0]
    score = float(scores[first] - scores[second])
    by_word, by_neighbours = np.zeros(len(vectors.terms.data)), 0.0
    by_view = {"topic": score}  # all that a forest sees
    if isinstance(scorer := model.scorer, Linear):
        lead = (model.classes == first).astype(np.float32) - (model.classes == second)
        by_word = vectors.terms.data * (scorer.of_terms(vectors.terms.indices) @ lead)
        by_view = {view: float(scorer.of_view(view, vectors)[0] @ lead) for view in scorer.weights}
        if "meaning" in by_view:  # only names have a bias, and they go by meaning
            by_view["meaning"] += float(scorer.bias @ lead)
        if "topic" in by_view:
            # The context is the document's own topic, plus what its neighbours add to that.
            topic = state.snapshot.space.topics[row[0]]
            own = float((vectors.context[0] @ topic) * (topic @ scorer.weights["topic"] @ lead))
            by_neighbours = by_view["topic"] - own

    def words(sign: int) -> tuple[WordWeight, ...]:
        best = largest(sign * by_word, _WORDS_SHOWN)
        names = rows.term_names(workspace, state.snapshot, vectors.terms.indices[best])
        weights = by_word[best].tolist()
        return tuple(
            WordWeight(*pair) for pair in zip(names, weights, strict=True) if pair[0] and sign * pair[1] > 0
        )

    return Explanation(
        id=id,
        category=state.name(problem.ids.item(first)),
        rival=state.name(problem.ids.item(second)),
        score=score,
        words=float(by_word.sum()),
        topic=score - float(by_word.sum()) - by_neighbours,
        neighbours=by_neighbours,
        words_for=words(1),
        words_against=words(-1),
        examples=tuple(_nearest_examples(state, problem, row, (first, second))),
        views=tuple(_view_reasons(state, problem, row, by_view, (first, second))),
    )


def _view_reasons(
    state: GroupState, problem: Problem, row: Integers, by_view: dict[str, float], columns: tuple[int, int]
) -> Iterator[ViewReason]:
    """The strongest first. A view that says nothing, such as the sender of a scan, is left out."""
    weights = state.fit(problem).model.view_weights or dict.fromkeys(by_view, 1.0)
    for view, lead in sorted(by_view.items(), key=lambda pair: -abs(pair[1])):
        if not lead:
            continue
        favoured, other = columns if lead > 0 else columns[::-1]
        like, against = _IN_PLAIN_WORDS[view]
        if _resembles(state, problem, row, view, favoured):
            reason = like.format(_documents_of(state, problem, favoured))
        else:  # it leads only by being still less like the other side
            reason = against.format(state.name(problem.ids.item(other)) or "none of these")
        yield ViewReason(view, reason, lead, weights[view] / sum(weights.values()))


def _resembles(state: GroupState, problem: Problem, row: Integers, view: str, column: int) -> bool:
    """Whether a view makes a document like a class's other examples at all, or like what its name suggests."""
    members = problem.labels.rows[problem.labels.classes == column]
    if not len(members):
        return True
    others, matrix = members[state.snapshot.original[members] != row[0]], state.vectors.views[view]
    return bool(dense(matrix[others] @ matrix[row].T).sum() > 0)


def _documents_of(state: GroupState, problem: Problem, column: int) -> str:
    if (name := state.name(problem.ids.item(column))) is None:
        return "the other documents"
    if problem.labels.sizes[column]:
        return f"your other documents in {name}"
    return f"documents that the name {name} suggests"


def _columns_to_compare(
    state: GroupState, row: Integers, category: str | None, against: str | None
) -> tuple[Problem, int, int]:
    """The problem and the two columns to compare: those named, else the model's best two."""
    catalogue = state.ledger.catalogue
    named = [None if name is None else catalogue.id_of(name) for name in (category, against)]
    if against is not None and (named[0] == named[1] or not state.exclusive):
        raise InputError("Name two different categories of an exclusive group; a tag is judged alone.")
    problems = state.problems if named[0] is None else [state.problem_of(named[0])]
    models = [(problem, model) for problem in problems if (model := state.fit(problem).model).scorer]
    if not models:
        raise NotEnoughLabelsError(
            "There is nothing to compare yet. Label an example, or run `docman review`."
        )
    scored = [(problem, model.scores(state.vectors[row])[0]) for problem, model in models]
    problem, scores = max(scored, key=lambda pair: float(pair[1][0]))
    if not state.exclusive:
        return problem, 0, 1
    first, second = (None if id is None else problem.column(id) for id in named)
    for column, name in ((first, category), (second, against)):
        if column is not None and np.isinf(scores[column]):
            raise NotEnoughLabelsError(f"{name!r} has no example yet. Give it one with `docman label`.")
    allowed = problem.known.within(row).allowed.all(axis=0)
    ranked = (
        at
        for at in np.lexsort((-scores, ~allowed)).tolist()
        if at not in (first, second) and np.isfinite(scores[at])
    )
    return problem, next(ranked) if first is None else first, next(ranked) if second is None else second


def _nearest_examples(
    state: GroupState, problem: Problem, row: Integers, columns: tuple[int, int]
) -> list[Example]:
    found = []
    own = state.vectors[row].views
    weights = state.fit(problem).model.view_weights or {"words": 1.0, "topic": 1.0}
    for column in columns:
        members = problem.labels.rows[problem.labels.classes == column]
        members = members[state.snapshot.original[members] != row[0]]
        views = state.vectors[members].views
        by_view = [dense(views[view] @ own[view].T)[:, 0] for view in weights]
        cosines = np.average(by_view, axis=0, weights=list(weights.values()))
        best = largest(cosines, _EXAMPLES_A_SIDE)
        for hit in rows.hits(state.workspace, state.snapshot, members[best], cosines[best]):
            found.append(
                Example(hit.id, hit.title or hit.snippet, state.name(problem.ids.item(column)), hit.score)
            )
    return found


def passage(workspace: Workspace, id: str, category: str | None, group: str | None) -> TellingPassage:
    state = group_state(workspace, group)
    row = rows.rows_of(workspace, state.snapshot, [id])
    vectors = state.vectors[row]
    # Where the model has no opinion, the words that set the document apart are the telling ones.
    importance = 1e-3 * vectors.terms.data
    named = None if category is None else state.ledger.catalogue.id_of(category)
    for problem in state.problems if named is None else [state.problem_of(named)]:
        if isinstance(scorer := (model := state.fit(problem).model).scorer, Linear):
            own = problem.ids[model.classes]
            candidates = own[largest(scorer.scores(vectors)[0], 2)] if named is None else [named]
            weights = scorer.of_terms(vectors.terms.indices)[:, np.isin(own, candidates) & (own != NONE)]
            importance = np.maximum(importance, vectors.terms.data * weights.max(axis=1, initial=0))
    count = min(_TELLING_WORDS, 1 + len(importance) // 4)
    names = rows.term_names(workspace, state.snapshot, vectors.terms.indices[largest(importance, count)])
    forms = rows.word_forms(workspace, list(filter(None, names)))
    return whole_passage(workspace, state.snapshot.keys.item(row[0]), forms)


def defining_words(workspace: Workspace, group: str | None, limit: int) -> dict[str, tuple[str, ...]]:
    check_limit(limit)
    state = group_state(workspace, group)
    found: dict[str, tuple[str, ...]] = dict.fromkeys(state.ledger.catalogue.names.values(), ())
    for problem in state.problems:
        if not problem.labels.sizes[:-1].any() and state.fit(problem).model.scorer is None:
            continue
        # Clear documents join their category's sum, and the unrelated ones form a row that takes the common words.
        fit = state.fit(problem)
        guesses = np.where(
            fit.guesses.far, problem.none, np.where(fit.guesses.ambiguous, -1, fit.guesses.best)
        )
        terms = state.vectors.terms[np.concatenate([problem.labels.rows, fit.sample])]
        classes = np.concatenate([problem.labels.classes, guesses])
        common = largest(np.bincount(terms.indices, minlength=1).astype(np.float32), _DEFINING_TERMS)
        polar = polar_rows(terms[:, common], classes, problem.none + 1)
        for id, columns in zip(problem.ids[:-1].tolist(), defining_terms(polar, 2 * limit), strict=False):
            names = rows.term_names(workspace, state.snapshot, common[columns])
            found[state.ledger.catalogue.names[id]] = tuple(name for name in names if name)[:limit]
    return found


def doubts(workspace: Workspace, limit: int | None, group: str | None) -> list[Doubt]:
    check_limit(limit)
    state = group_state(workspace, group)
    snapshot = state.snapshot
    ranked: list[tuple[float, int, int, int]] = []
    looked_at_again = {offer.key for offer in books.of(state).answered if offer.reason == books.DOUBT}
    for problem in state.problems:
        likely, leads = _contradictions(state, problem)
        for at in np.flatnonzero(leads >= AMBIGUOUS_MARGIN).tolist():
            if snapshot.keys.item(row := problem.labels.rows.item(at)) not in looked_at_again:
                labeled, likely_id = problem.ids[[problem.labels.classes[at], likely[at]]].tolist()
                ranked.append((round(leads.item(at), 3), row, labeled, likely_id))
    ranked = sorted(ranked, reverse=True)[:limit]
    found = []
    for lead, row, labeled, likely_id in ranked:
        tag = None if state.exclusive else state.name(max(labeled, likely_id))
        for hit in rows.hits(workspace, snapshot, np.array([row]), [lead]):
            found.append(
                Doubt(hit.id, hit.title, lead, hit.cut, state.name(labeled), state.name(likely_id), tag)
            )
    if ranked:
        # A label given after this offer is a second look, and ends the doubt.
        made = [Offer(snapshot.keys.item(row), books.DOUBT) for _, row, _, _ in ranked]
        asking.offer(workspace, snapshot, asking.Asker(state.ledger.group.id), made)
    return found


def _contradictions(state: GroupState, problem: Problem) -> tuple[Integers, Floats]:
    """They take ten fits, and stay the same when a label is confirmed or passed over."""
    fit = state.fit(problem)

    @single_threaded_blas()
    def find() -> tuple[Integers, Floats]:
        sample = state.vectors[fit.sample]
        return validation.contradictions(state.vectors, problem.labels, sample, state.learn(problem))

    return state.workspace.memoize(("contradictions", *state.key_of(problem)), fit, find)
