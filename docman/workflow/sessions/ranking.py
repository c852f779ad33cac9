"""Score documents for a session: all of them, or only those that could come next."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from docman.errors import NotFoundError, QueryError
from docman.polar import isolating
from docman.polar.arrays import Floats, Integers, Mask, largest, narrowed, used_columns
from docman.polar.isolating import Examples
from docman.polar.vectors import Vectors
from docman.workflow import rows
from docman.workflow.sessions.standing import Standing

BACKGROUND = 200
RIVAL_MEMBERS = 2000  # in all; the sums of more would hardly differ
QUERY_HITS = 10  # the best of them together stand in for one member
MATCH_BONUS = 6.0  # standard deviations for the best match of the query, before any answer
REJECTIONS_PER_FIND = 20  # so many wear the bonus down as much as one find does
SHORTLIST = 1000
SHORTLIST_FROM = 5000  # documents
SHORTLIST_LASTS = 0.05  # of the number read, and of the number found


class Hint(NamedTuple):
    """What the query and the description say of the category."""

    examples: Vectors  # a made-up member for each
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


def has_evidence(now: Standing) -> bool:
    return bool(now.relevant.any() or len(_hint(now).examples))


def stamp(now: Standing) -> Hashable:
    """Names all that the scores depend on, besides the session's own answers."""
    return now.snapshot.stamp, _hint_texts(now), _rival_members(now)


def scores(now: Standing) -> Floats:
    """A score for every row. There must be evidence."""
    own, extra = _full(now)
    return own + extra


def own_scores(now: Standing, chosen: Integers) -> Floats:
    """The scores of a few rows, without what their neighbours add."""
    return _learned(now).scores(_vectors(now)[chosen])


def best_unread(now: Standing, count: int) -> tuple[Integers, Floats]:
    """The best rows that may be offered, and their scores. There must be evidence."""
    if len(now.snapshot) < SHORTLIST_FROM or count > max(5, SHORTLIST_LASTS * len(now.read)):
        candidates: Integers = np.flatnonzero(now.offerable)
        values = scores(now)[candidates]
    else:
        candidates, values = _rescored(now, count)
    best = largest(values, count)
    return candidates[best], values[best]


def _vectors(now: Standing) -> Vectors:
    return Vectors(now.snapshot.space.pairs, now.snapshot.space.context)


def _learned(now: Standing) -> isolating.Row:
    used = np.union1d(now.read, background(now))
    return _learn(now, _stacked(now, used), used)


def _is_textbook(now: Standing) -> bool:
    return now.session.workspace.config.learner.method == "textbook"


def _learn(now: Standing, stacked: Vectors, used: Integers) -> isolating.Row:
    learn = isolating.learn_by_textbook if _is_textbook(now) else isolating.learn
    return learn(stacked, _examples(now, used))


def _full(now: Standing) -> tuple[Floats, Floats]:
    """Each document's own score, and what its neighbours and the query add."""
    space, hint = now.snapshot.space, _hint(now)
    own = _learned(now).scores(_vectors(now))
    spread = isolating.spread(own[now.unread])
    extra: Floats = np.zeros(len(own), np.float32)
    if not _is_textbook(now):
        extra += isolating.neighbours_share(own, now.read, now.relevant, spread, space.graph, space.smooth)
    if hint.matches is not None:
        fading = isolating.fading(now.relevant.sum() + (~now.relevant).sum() / REJECTIONS_PER_FIND)
        extra += np.float32(MATCH_BONUS * fading * spread) * hint.matches
    return own, extra


def _rescored(now: Standing, count: int) -> tuple[Integers, Floats]:
    """Learn from every answer, but score only the shortlist, which is renewed as the answers add up."""
    held: list[_Shortlist] = now.session.workspace.keep(("shortlist", now.session.category), stamp(now), list)
    shortlist = next((one for one in held if _serves(one, now, count)), None) or _shortlisted(now)
    held[:] = [shortlist]
    row = _learn(now, shortlist.vectors, shortlist.rows)
    candidates = shortlist.rows[shortlist.candidates]
    still = now.offerable[candidates]
    return candidates[still], (row.scores(shortlist.candidate_vectors) + shortlist.extras)[still]


def _serves(shortlist: _Shortlist, now: Standing, count: int) -> bool:
    return bool(
        0 <= len(now.read) - shortlist.read <= SHORTLIST_LASTS * shortlist.read
        and 0 <= now.relevant.sum() - shortlist.found <= SHORTLIST_LASTS * shortlist.found
        and now.offerable[shortlist.rows[shortlist.candidates]].sum() >= count + len(shortlist.candidates) / 2
        and np.array_equal(
            shortlist.rows.take(np.searchsorted(shortlist.rows, now.read), mode="clip"), now.read
        )
    )


def _shortlisted(now: Standing) -> _Shortlist:
    own, extra = _full(now)
    offerable = np.flatnonzero(now.offerable)
    best = np.sort(offerable[largest((own + extra)[offerable], SHORTLIST)])
    used = np.unique(np.concatenate([now.read, background(now), best]))
    wide = _stacked(now, used)
    vectors = Vectors(narrowed(wide.terms, *used_columns(wide.terms)), wide.context)
    places = np.searchsorted(used, best)
    return _Shortlist(used, vectors, places, vectors[places], extra[best], len(now.read), len(now.members))


def _stacked(now: Standing, used: Integers) -> Vectors:
    """The vectors of some rows, then the hint's examples, then the rivals' sums."""
    return _vectors(now)[used].joined(_hint(now).examples.joined(_rival_sums(now)))


def _examples(now: Standing, used: Integers) -> Examples:
    """Where the examples lie in the matrix that `_stacked` makes of the ascending rows `used`."""
    read, sample = np.searchsorted(used, now.read), background(now)
    hinted = len(used) + np.arange(len(_hint(now).examples))
    return Examples(
        members=read[now.relevant],
        hints=hinted,
        rejected=read[~now.relevant],
        background=np.searchsorted(used, sample[now.unread[sample]]),
        rivals=len(used) + len(hinted) + np.arange(len(now.rivals)),
    )


def background(now: Standing) -> Integers:
    size = len(now.snapshot)
    return np.random.default_rng(0).choice(size, min(size, BACKGROUND), replace=False)


def _rival_members(now: Standing) -> tuple[tuple[int, ...], ...]:
    each = max(1, RIVAL_MEMBERS // max(1, len(now.rivals)))
    return tuple(tuple(members[:: -(-len(members) // each)]) for members in now.rivals.values())


def _rival_sums(now: Standing) -> Vectors:
    members = _rival_members(now)
    return now.session.workspace.keep(
        ("rivals", now.session.category),
        (now.snapshot.stamp, members),
        lambda: isolating.unit_sums(_vectors(now), members),
    )


def _hint_texts(now: Standing) -> tuple[str | None, str | None]:
    latest = {query.kind: query.text for query in now.queries}
    return latest.get("query"), latest.get("description")


def _hint(now: Standing) -> Hint:
    texts = _hint_texts(now)
    return now.session.workspace.keep(
        ("hint", now.session.category), (now.snapshot.stamp, texts), lambda: _made_hint(now, *texts)
    )


def _made_hint(now: Standing, query: str | None, description: str | None) -> Hint:
    space, matches = now.snapshot.space, None
    examples = _vectors(now)[:0]
    if query and (found := _matching(now, query)):
        matching, merit = found
        matches = np.where(matching, 1 + merit / max(1e-9, merit.max()), 0).astype(np.float32) / 2
        hits = largest(matches, min(QUERY_HITS, int(matching.sum())))
        examples = isolating.unit_sums(_vectors(now), [hits.tolist()])
    if description:
        tokens = rows.tokens_of(now.session.workspace, [""], [description])
        examples = examples.joined(Vectors(space.embed_pairs(tokens), space.embed(tokens)[1]))
    return Hint(examples[np.flatnonzero(np.diff(examples.terms.indptr))], matches)


def _matching(now: Standing, query: str) -> tuple[Mask, Floats] | None:
    from docman.workflow.searching import matching_rows  # Whoosh loads only for a query

    try:
        matching, merit = matching_rows(now.session.workspace, now.snapshot, query)
    except (NotFoundError, QueryError):  # it names a category that has gone since; the answers remain
        return None
    return (matching, merit) if matching.any() else None
