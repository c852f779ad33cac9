"""Read and correct documents' dates."""

import datetime as dt
from collections.abc import Iterable

import numpy as np

from docman.errors import InputError
from docman.search import dating, periods
from docman.store import date_corrections, documents, history
from docman.types.documents import Document
from docman.workspace import Workspace


def dated_document(workspace: Workspace, id: str) -> Document:
    with workspace.database.read() as db:
        (key,) = documents.keys_of(db, [id])
        return documents.whole(db, [key])[key].with_date(dates_of(workspace, [key])[key])


def dates_of(workspace: Workspace, keys: Iterable[int]) -> dict[int, dt.date | None]:
    with workspace.database.read() as db:
        return dating.dates_of(db, workspace.indexes.index(db), keys)


def years(workspace: Workspace) -> dict[int, int]:
    with workspace.database.read() as db:
        days = dating.all_dates(db, workspace.indexes.index(db)).first
    found, counts = np.unique(days[days > 0] // 10_000, return_counts=True)
    return dict(zip(found.tolist(), counts.tolist(), strict=True))


def set_date(workspace: Workspace, id: str, date: dt.date | str | None) -> dt.date | None:
    day = _as_day(date)
    with workspace.database.write() as db:
        (key,) = documents.keys_of(db, [id])
        summary = f"{id}: dated {day}" if day else f"{id}: has no date"
        date_corrections.record(db, history.begin(db, workspace.who, "date", summary), key, day)
    return day


def _as_day(date: dt.date | str | None) -> dt.date | None:
    if isinstance(date, dt.datetime):
        return date.date()
    if date is None or isinstance(date, dt.date):
        return date
    try:
        return periods.whole_date(str(date))
    except ValueError as error:
        raise InputError(str(error)) from None
