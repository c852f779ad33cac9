"""Each document's date: the one that a person set, else the one in its metadata, else the one written on it.

Dates are numbers here, such as 20240331, and 0 for none. A record that gives only its year or month has a
period: a first and a last day that differ.
"""

import datetime as dt
import re
import zlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from docman.arrays import Arrays, Integers
from docman.search import periods
from docman.search.index import Index
from docman.search.segment_cache import Part, Segment
from docman.store import Connection, date_corrections, details, documents
from docman.text.dates import mentions
from docman.text.document_date import MOST_READ, WrittenDate, written_date

_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_FIRST_WORDS = re.compile(r"[^\W\d_][^\n\d]{0,40}")
_DOCUMENTS_AT_ONCE = 500


class _Reading(NamedTuple):
    """What one document says of its date, before the collection has settled whether the day comes first."""

    day_first: int = 0
    month_first: int = 0
    period_end: int = 0  # 0 unless only the year or month is known
    order: int = 0  # as in `WrittenDate`
    hint: int = 0
    letterhead: int = 0  # a hash of its first words, which one sender's documents share


class Dates(NamedTuple):
    """For each slot, the first and the last day that its document can be of."""

    first: Integers
    last: Integers


def as_number(date: dt.date) -> int:
    return date.year * 10_000 + date.month * 100 + date.day


def dates_of(db: Connection, index: Index, keys: Iterable[int]) -> dict[int, dt.date | None]:
    """The dates of some documents. The rest of the collection is read only for many, or an ambiguous one."""
    found = details.by_keys(db, keys)
    if len(found) <= _DOCUMENTS_AT_ONCE:
        corrected = date_corrections.standing(db, found)
        readings = _readings(db, {one.slot: one.metadata for one in found.values()})
        own = {key: readings[one.slot] for key, one in found.items() if key not in corrected}
        if all(one.day_first == one.month_first for one in own.values()):
            return corrected | {
                key: _day(one.day_first, one.period_end or one.day_first) for key, one in own.items()
            }
    first, last = all_dates(db, index)
    return {key: _day(int(first[one.slot]), int(last[one.slot])) for key, one in found.items()}


def _day(first: int, last: int) -> dt.date | None:
    return dt.date(first // 10_000, first // 100 % 100, first % 100) if first and first == last else None


def all_dates(db: Connection, index: Index) -> Dates:
    corrected = date_corrections.standing_by_slot(db)
    return index.memoize("dates", lambda: _settled(db, index, corrected), tuple(corrected.items()))


def _settled(db: Connection, index: Index, corrected: Mapping[int, dt.date | None]) -> Dates:
    parts = [arrays["readings"] for arrays in index.segments.load(db, _READINGS)]
    table = np.concatenate([np.zeros((0, len(_Reading._fields)), np.int32), *parts])
    day_first, month_first, period_end, order, hint, letterhead = table.T

    slots = np.array(list(corrected), np.intp)
    numbers = np.array([as_number(date) if date else 0 for date in corrected.values()], np.int32)
    # A correction that picks one of two readings shows the order as well as an unambiguous date does.
    order[slots] += (numbers == day_first[slots]).astype(np.int32) - (numbers == month_first[slots])

    # The first of these that leans either way decides. If none does, the day comes first.
    evidence = [order, _votes(order, letterhead), _votes(order, hint), hint, order.sum(), hint.sum()]
    leaning = np.zeros(len(table), np.int64)
    for votes in evidence:
        leaning = np.where(leaning == 0, votes, leaning)
    first = day_first.copy()
    first[leaning < 0] = month_first[leaning < 0]
    last = np.maximum(first, period_end)
    first[slots] = last[slots] = numbers
    return Dates(first, last)


def _votes(order: Integers, kinds: Integers) -> Integers:
    """For each document, the sum of `order` over the documents of its kind."""
    _, kind_numbers = np.unique(kinds, return_inverse=True)
    return np.bincount(kind_numbers, order).astype(np.int64)[kind_numbers]


def _read_segment(db: Connection, segment: Segment) -> Arrays:
    slots = segment.slots
    table = np.zeros((len(slots), len(_Reading._fields)), np.int32)
    for start in range(0, len(slots), _DOCUMENTS_AT_ONCE):
        batch = slots[start : start + _DOCUMENTS_AT_ONCE]
        metadata: dict[int, Mapping[str, Any]] = {slot: {} for slot in batch}
        metadata |= {one.slot: one.metadata for one in details.in_slots(db, batch)}
        readings = _readings(db, metadata)
        table[start : start + len(batch)] = [readings[slot] for slot in batch]
    return {"readings": table}


_READINGS = Part("dates", "Reading dates", _read_segment, build=lambda arrays, _: arrays)


def _readings(db: Connection, metadata: Mapping[int, Mapping[str, Any]]) -> dict[int, _Reading]:
    """By slot. A text is read only where the metadata states no day."""
    readings = {slot: _stated(fields) for slot, fields in metadata.items()}
    undated = [slot for slot, stated in readings.items() if not stated.day_first or stated.period_end]
    for slot, shown in documents.shown(db, "slot", undated, MOST_READ).items():
        text = shown.text if shown.text.startswith(shown.title) else f"{shown.title}\n{shown.text}"
        if written := written_date(text):
            stated, reading = readings[slot], _as_reading(written, text)
            if not stated.period_end or stated.day_first <= reading.day_first <= stated.period_end:
                readings[slot] = reading
    return readings


def _stated(metadata: Mapping[str, Any]) -> _Reading:
    fields = {name.lower(): value for name, value in metadata.items()}
    # A file's `created` is when it was saved or scanned. A document manager's is the date on the document.
    names = ("date", "created", "year") if details.HOSTS_FILE_NAME in fields else ("date", "year")
    for text in (str(fields[name]).strip() for name in names if fields.get(name)):
        if _ISO_DATE.match(text) and (day := _iso_day(text[:10])):
            return _Reading(day, day)
        if period := periods.year_or_month(text):
            first, last = map(as_number, period)
            return _Reading(first, first, last)
        if mention := next(mentions(text), None):
            return _as_reading(WrittenDate(mention, mention.order if mention.separator else 0, 0), "")
    return _Reading()


def _iso_day(text: str) -> int:
    try:
        return as_number(dt.date.fromisoformat(text))
    except ValueError:
        return 0


def _as_reading(written: WrittenDate, text: str) -> _Reading:
    mention = written.mention
    day_first, month_first = as_number(mention.day_first), as_number(mention.month_first)
    # With dots, the day comes first wherever the document does not show otherwise.
    if mention.separator == ".":
        settled = month_first if written.order < 0 else day_first
        return _Reading(settled, settled)
    first_words = _FIRST_WORDS.search(text)
    letterhead = zlib.crc32(first_words[0].strip().lower().encode()) >> 1 if first_words else 0
    return _Reading(day_first, month_first, 0, written.order, written.hint, letterhead)
