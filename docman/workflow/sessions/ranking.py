"""Score documents for a session: all of them, or only those that could come next."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from docman.arrays import Floats, Integers, Mask, largest, narrowed, used_columns
from docman.errors import NotFoundError, QueryError
from docman.polar import isolating
from docman.polar.isolating import Examples
from docman.polar.vectors import Vectors
from docman.workflow.forms import form_vectors
from docman.workflow.sessions.state import SessionState
from docman.workspace import rows

BACKGROUND = 200  # random documents that stand in as counter-examples
RIVAL_MEMBERS = 2000  # of the other categories, in all; the sums of more would hardly differ
QUERY_HITS = 10  # the sum of the query's best hits stands in for one member
MATCH_BONUS = 6.0  # standard deviations added to the query's best match, before any answer
REJECTIONS_PER_FIND = 20  # this many rejections lower that bonus as much as one find does
DESCRIPTION_MEANING = 8.0  # a description has few words, so its meaning counts this many times a document's
SHORTLIST = 1000  # documents that are scored again after each answer
SHORTLIST_FROM = 5000  # in a smaller collection, all are
ABSTRACT_FEATURES = 200  # towards that size, a long document counts as several of this many features
SHORTLIST_LASTS = 0.05  # it is renewed once the number read, or found, has grown by this share
SHORTLIST_SERVES = 5  # documents asked for at once, however few have been read
RANKINGS_KEPT = 3  # the present one, and those that `prepare` makes for either answer


class Hint(NamedTuple):
    """What the query and the description say of the category."""

    examples: Vectors  # a pseudo-example for each
    matches: Floats | None  # for each row: 0, or from a half to 1 if it matches the query


@dataclass(frozen=True)
class _Shortlist:
    """The best unread documents of a full ranking, and the examples, with only the columns that they use."""

    rows: Integers  # ascending; the hint's examples and the rivals' sums follow them in `vectors`
    vectors: Vectors
    candidates: Integers  # places in `rows`
    candidate_vectors: Vectors
    extras: Floats  # what the candidates' neighbours and the query added to their scores
    read: int
    found: int


def has_evidence(state: SessionState) -> bool:
    """Whether there is anything to rank by: a member, a query with hits, or a description."""
    return bool(state.relevant.any() or len(_hint(state).examples))


def stamp(state: SessionState) -> Hashable:
    """A cache key: all that the scores depend on."""
    return _setting(state), state.read.tobytes(), state.relevant.tobytes(), state.unread.tobytes()


def scores(state: SessionState) -> Floats:
    """A score for every row. There must be evidence."""
    name = "scores", state.session.category
    return state.session.workspace.memoize(
        name, stamp(state), lambda: np.add(*_score_all(state)), keep=RANKINGS_KEPT
    )


def own_scores(state: SessionState, chosen: Integers) -> Floats:
    """The scores of a few rows, without what their neighbours add."""
    return _trained_model(state).scores(_vectors(state)[chosen])


def best_unread(state: SessionState, count: int) -> tuple[Integers, Floats]:
    """The best rows that may be offered, and their scores. There must be evidence."""
    if _uses_shortlist(state, count):
        shortlist, values = _scored_shortlist(state, count)
        _shortlist_in_use(state)[:] = [shortlist]
        candidates = shortlist.rows[shortlist.candidates]
    else:
        candidates, values = np.arange(len(state.snapshot)), scores(state)
    still = np.flatnonzero(state.offerable[candidates])
    best = still[largest(values[still], count)]
    return candidates[best], values[best]


def prepare(state: SessionState) -> None:
    """Do the work of `best_unread` for a state that may never come about. It changes no later result."""
    if _uses_shortlist(state, 1):
        _scored_shortlist(state, 1)
    else:
        scores(state)


def _uses_shortlist(state: SessionState, count: int) -> bool:
    size = max(len(state.snapshot), state.snapshot.space.pairs.nnz / ABSTRACT_FEATURES)
    return size >= SHORTLIST_FROM and count <= max(SHORTLIST_SERVES, SHORTLIST_LASTS * len(state.read))


def _setting(state: SessionState) -> Hashable:
    """All that the scores depend on, besides the session's own answers."""
    return state.snapshot.stamp, state.scope.query, _hint_texts(state), _rival_members(state)


def _vectors(state: SessionState) -> Vectors:
    space = state.snapshot.space
    form = form_vectors(state.session.workspace, state.snapshot)
    return Vectors(space.pairs, space.context, {"meaning": space.meaning, "form": form})


def _member_weights(state: SessionState) -> Floats:
    """Less for members that are unusually long. A length is a number of distinct terms."""
    offsets = state.snapshot.space.terms.indptr
    lengths = offsets[state.members + 1] - offsets[state.members]
    sampled = background(state)
    typical_length = float(np.median(offsets[sampled + 1] - offsets[sampled]))
    return isolating.length_weights(lengths, typical_length, rejected=len(state.read) - len(lengths))


def _trained_model(state: SessionState) -> isolating.Row:
    used = np.union1d(state.read, background(state))
    return _learn(state, _stacked(state, used), used)


def _is_textbook(state: SessionState) -> bool:
    return state.session.workspace.config.learner.method == "textbook"


def _learn(state: SessionState, stacked: Vectors, used: Integers) -> isolating.Row:
    examples = _examples(state, used)
    if _is_textbook(state):
        return isolating.learn_by_textbook(stacked, examples)
    return isolating.learn(stacked, examples, _member_weights(state))


def _score_all(state: SessionState) -> tuple[Floats, Floats]:
    """Each document's own score, and what its neighbours and the query add."""
    space, hint = state.snapshot.space, _hint(state)
    own = _trained_model(state).scores(_vectors(state))
    spread = isolating.spread(own[state.unread])
    extra: Floats = np.zeros(len(own), np.float32)
    if not _is_textbook(state):
        rejected = state.read[~state.relevant]
        extra += isolating.neighbours_share(
            own, state.members, _member_weights(state), rejected, spread, space.graph, space.smooth
        )
    if hint.matches is not None:
        fading = isolating.fading(state.relevant.sum() + (~state.relevant).sum() / REJECTIONS_PER_FIND)
        extra += np.float32(MATCH_BONUS * fading * spread) * hint.matches
    return own, extra


def _shortlist_in_use(state: SessionState) -> list[_Shortlist]:
    """Holds the shortlist that the last offer came from, if there is one."""
    return state.session.workspace.memoize(("shortlist", state.session.category), _setting(state), list)


def _scored_shortlist(state: SessionState, count: int) -> tuple[_Shortlist, Floats]:
    """Learn from every answer, but score only the shortlist, which is renewed as the answers add up."""
    count = max(count, SHORTLIST_SERVES)

    def scored() -> tuple[_Shortlist, Floats]:
        current = [one for one in _shortlist_in_use(state) if _is_current(one, state, count)]
        shortlist = current[0] if current else _make_shortlist(state)
        row = _learn(state, shortlist.vectors, shortlist.rows)
        return shortlist, row.scores(shortlist.candidate_vectors) + shortlist.extras

    # Skips change no score, but they use up the candidates.
    key = stamp(state), count, len(state.skipped) // (SHORTLIST // 4)
    name = "scored shortlist", state.session.category
    return state.session.workspace.memoize(name, key, scored, keep=RANKINGS_KEPT)


def _is_current(shortlist: _Shortlist, state: SessionState, count: int) -> bool:
    newly_read = len(state.read) - shortlist.read
    newly_found = len(state.members) - shortlist.found
    candidates_left = state.offerable[shortlist.rows[shortlist.candidates]].sum()
    return bool(
        0 <= newly_read <= SHORTLIST_LASTS * shortlist.read
        and 0 <= newly_found <= SHORTLIST_LASTS * shortlist.found
        and candidates_left >= count + len(shortlist.candidates) / 2
        and np.isin(state.read, shortlist.rows).all()
    )


def _make_shortlist(state: SessionState) -> _Shortlist:
    own, extra = _score_all(state)
    offerable = np.flatnonzero(state.offerable)
    best = np.sort(offerable[largest((own + extra)[offerable], SHORTLIST)])
    used = np.unique(np.concatenate([state.read, background(state), best]))
    wide = _stacked(state, used)
    vectors = replace(wide, terms=narrowed(wide.terms, *used_columns(wide.terms)))
    places = np.searchsorted(used, best)
    return _Shortlist(
        used, vectors, places, vectors[places], extra[best], len(state.read), len(state.members)
    )


def _stacked(state: SessionState, used: Integers) -> Vectors:
    """The vectors of some rows, then the hint's examples, then the rivals' sums."""
    return _vectors(state)[used].joined(_hint(state).examples.joined(_rival_sums(state)))


def _examples(state: SessionState, used: Integers) -> Examples:
    """Where the examples lie in the matrix that `_stacked` makes of the ascending rows `used`."""
    read, sample = np.searchsorted(used, state.read), background(state)
    hinted = len(used) + np.arange(len(_hint(state).examples))
    return Examples(
        members=read[state.relevant],
        hints=hinted,
        rejected=read[~state.relevant],
        background=np.searchsorted(used, sample[state.unread[sample]]),
        rivals=len(used) + len(hinted) + np.arange(len(state.rivals)),
    )


def background(state: SessionState) -> Integers:
    """A fixed random sample of the rows."""
    size = len(state.snapshot)
    return np.random.default_rng(0).choice(size, min(size, BACKGROUND), replace=False)


def _rival_members(state: SessionState) -> tuple[tuple[int, ...], ...]:
    """An evenly spread sample of each other category's members."""
    each = max(1, RIVAL_MEMBERS // max(1, len(state.rivals)))
    return tuple(tuple(members[:: math.ceil(len(members) / each)]) for members in state.rivals.values())


def _rival_sums(state: SessionState) -> Vectors:
    members = _rival_members(state)
    return state.session.workspace.memoize(
        ("rivals", state.session.category),
        (state.snapshot.stamp, members),
        lambda: isolating.unit_sums(_vectors(state), members),
    )


def _hint_texts(state: SessionState) -> tuple[str | None, str | None]:
    latest = {query.kind: query.text for query in state.queries}
    return latest.get("query"), latest.get("description")


def _hint(state: SessionState) -> Hint:
    texts = _hint_texts(state)
    return state.session.workspace.memoize(
        ("hint", state.session.category),
        (state.snapshot.stamp, state.scope.query, texts),
        lambda: _make_hint(state, *texts),
    )


def _make_hint(state: SessionState, query: str | None, description: str | None) -> Hint:
    matches = None
    examples = _vectors(state)[:0]
    if query and (found := _matching(state, query)):
        matching, relevance = found
        matches = np.where(matching, 1 + relevance / max(1e-9, relevance.max()), 0).astype(np.float32) / 2
        hits = largest(matches, min(QUERY_HITS, int(matching.sum())))
        examples = isolating.unit_sums(_vectors(state), [hits.tolist()])
    if description:
        examples = examples.joined(_described(state, description))
    has_words = np.diff(examples.terms.indptr) > 0
    has_meaning = examples.views["meaning"].any(axis=1) & (not _is_textbook(state))
    return Hint(examples[np.flatnonzero(has_words | has_meaning)], matches)


def _described(state: SessionState, description: str) -> Vectors:
    """A description as one example. It has a meaning even if no document has its words, and it has no form."""
    space = state.snapshot.space
    tokens = rows.tokens_of(state.session.workspace, [""], [description])
    _, topics = space.embed(tokens)
    meaning = DESCRIPTION_MEANING * space.embed_meaning([description])
    form = np.zeros((1, _vectors(state).views["form"].shape[1]), np.float32)
    return Vectors(space.embed_pairs(tokens), topics, {"meaning": meaning, "form": form})


def _matching(state: SessionState, query: str) -> tuple[Mask, Floats] | None:
    from docman.workflow.finding.searching import matching_rows  # Whoosh loads only for a query

    try:
        matching, relevance = matching_rows(state.session.workspace, state.snapshot, query)
    except (NotFoundError, QueryError):  # it names a category that has gone since; the answers remain
        return None
    matching = matching & state.scope.holds
    return (matching, relevance) if matching.any() else None
