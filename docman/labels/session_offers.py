"""A session's offers in the order made, and which of them count under the rule of `evidence`.

A session draws by the *page*: the documents that one call returned. Each answer changes the ranking, so a new page
replaces the untouched end of the one before, and merely listing a thousand documents commits nobody to them.
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docman.arrays import Integers, Mask
from docman.labels import evidence
from docman.store import Connection, sessions
from docman.store.sessions import OfferKind
from docman.workspace import Workspace

Times = NDArray[np.float64]  # seconds since the epoch

# An answer further down a page counts as a pick if the untouched documents above it outnumber the answered ones
# by more than this. Otherwise one search hit that stood in a long listing would pass over all that preceded it.
LONGEST_JUMP = 25


class OfferLog(NamedTuple):
    """One entry for each offer that a session ever made."""

    keys: Integers
    kinds: Integers  # an `OfferKind`
    times: Times  # the offers of a page share theirs
    slots: Integers  # how many the collection had given out
    with_accepted: Mask  # documents accepted into other categories could be drawn, as they once could not


def offer_log(workspace: Workspace, session: int) -> OfferLog:
    def read(db: Connection, first: int) -> list[tuple[float, ...]]:
        return sessions.offers_from(db, session, first)

    _, keys, kinds, times, slots, with_accepted = _appended(workspace, ("offers", session), read, 6).T
    return OfferLog(
        keys.astype(np.intp), kinds.astype(np.intp), times, slots.astype(np.intp), with_accepted > 0
    )


def ever_decided(workspace: Workspace, group: int, session: int, exclusive: bool) -> Integers:
    """The keys of the documents that a label has at some time kept from being drawn. Some may repeat."""

    def read(db: Connection, first: int) -> list[tuple[float, ...]]:
        return sessions.deciding_labels_from(db, group, session, exclusive, first)

    return _appended(workspace, ("deciding labels", session), read, 2)[:, 1].astype(np.intp)


def counted(log: OfferLog, kind: OfferKind, documents: Integers, dealt_with: Mask) -> Integers:
    """The places in the log of the offers of one kind that count, in the order drawn, one for each document.

    `documents` numbers each offer's document, or is -1 to leave the offer out. `dealt_with` says whether that
    document is answered or skipped by now.
    """
    # What a person did about a document, they did to its last offer.
    was_asked = np.isin(log.kinds, (OfferKind.RANKED, OfferKind.SAMPLE, OfferKind.EXPLORING))
    asked = np.flatnonzero(was_asked & (documents >= 0))
    is_last = np.zeros(len(documents), bool)
    is_last[_first_of_each(asked[::-1], documents)] = True

    places = asked[log.kinds[asked] == kind]
    acted_on = (is_last & dealt_with)[places]
    starts_page = np.diff(log.times[places], prepend=-1) != 0
    counts = acted_on.copy()
    starts = np.flatnonzero(starts_page)
    ends = np.r_[starts[1:], len(places)]
    follows_gap = acted_on & ~starts_page & ~np.roll(acted_on, 1)
    for page in np.unique(np.cumsum(starts_page)[follows_gap] - 1):
        in_page = slice(starts[page], ends[page])
        counts[in_page] = _reached_in_page(acted_on[in_page])
    # Leaving a page untouched, and answering a later one, passes over the document at its head.
    drawn = _first_of_each(places[counts | starts_page], documents)
    return drawn[evidence.reached(dealt_with[drawn], skipped=dealt_with[drawn])]


def _reached_in_page(acted_on: Mask) -> Mask:
    untouched_surplus = np.cumsum(np.where(acted_on, -1, 1))
    in_turn = acted_on & (untouched_surplus < LONGEST_JUMP)
    return evidence.reached(in_turn, skipped=in_turn)


def _first_of_each(places: Integers, documents: Integers) -> Integers:
    """Of some places in the log, those at which a document comes up for the first time."""
    _, firsts = np.unique(documents[places], return_index=True)
    return places[np.sort(firsts)]


def _appended(
    workspace: Workspace,
    name: Hashable,
    read: Callable[[Connection, int], list[tuple[float, ...]]],
    width: int,
) -> Times:
    """The rows of an append-only table, whose first column is their id. Only new rows are read each time."""
    held: list[Times] = workspace.memoize(name, None, lambda: [np.empty((0, width))])
    rows = held[0]
    with workspace.database.read() as db:
        fresh = read(db, int(rows[-1, 0]) if len(rows) else 0)
        if len(rows) and fresh[:1] != [tuple(rows[-1])]:  # a backup was restored
            rows, fresh = rows[:0], read(db, 0)
    if fresh:
        rows = np.concatenate([rows[:-1], np.array(fresh, np.float64)])
    held[0] = rows
    return rows
