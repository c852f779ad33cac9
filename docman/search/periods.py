"""The days that a date in a query stands for: a year, a month or a day, however it is written."""

import calendar
import datetime as dt
import re

from docman.search.tree import Range
from docman.text.dates import mentions
from docman.text.month_names import month_number

Period = tuple[dt.date, dt.date]  # its first and last day

_YEAR_AND_MONTH = re.compile(r"(?P<year>[0-9]{4})(?:[-/. ](?P<month>[0-9]{1,2}|[^\W\d]+))?")
_MONTH_AND_YEAR = re.compile(r"(?P<month>[0-9]{1,2}|[^\W\d]+)\.?[-/. ](?P<year>[0-9]{4})")


def days(ends: Range) -> Range:
    """The same range between two ISO dates, which are both included."""
    first, last = dt.date.min, dt.date.max
    try:
        if low := _cleaned(ends.low):
            first = period(low)[1] + dt.timedelta(1) if ends.exclude_low else period(low)[0]
        if high := _cleaned(ends.high):
            last = period(high)[0] - dt.timedelta(1) if ends.exclude_high else period(high)[1]
    except OverflowError:
        raise ValueError("The calendar runs from the year 1 to 9999.") from None
    if first > last:
        raise ValueError("This range holds no day. Write the earlier date first.")
    return Range(first.isoformat(), last.isoformat())


def _cleaned(text: str) -> str:
    return text.strip("\"' ").rstrip("*-")


def period(text: str) -> Period:
    """Raises a `ValueError` that says how to write it, if `text` is no date or could be two."""
    if found := _relative(re.sub(r"[\W_]", "", text.lower())) or year_or_month(text):
        return found
    day = whole_date(text)
    return day, day


def whole_date(text: str) -> dt.date:
    """Raises a `ValueError` as `period` does."""
    mention = next(mentions(text), None)
    if mention is None:
        raise ValueError(f"{text:.40} is no date. Write dates as 2024-03-31.")
    if mention.is_ambiguous and mention.separator != ".":
        raise ValueError(
            f"{text:.40} could have the day or the month first. Write {mention.day_first} or {mention.month_first}."
        )
    return mention.day_first


def year_or_month(text: str) -> Period | None:
    match = _YEAR_AND_MONTH.fullmatch(text) or _MONTH_AND_YEAR.fullmatch(text)
    if not match or not (year := int(match["year"])):
        return None
    if not match["month"]:
        return _year(year)
    month = int(match["month"]) if match["month"].isdecimal() else month_number(match["month"])
    return _month(year, month) if month and month <= 12 else None


def _relative(name: str) -> Period | None:
    today = dt.date.today()
    yesterday = today - dt.timedelta(1)
    in_last_month = today.replace(day=1) - dt.timedelta(1)
    return {
        "today": (today, today),
        "yesterday": (yesterday, yesterday),
        "thismonth": _month(today.year, today.month),
        "lastmonth": _month(in_last_month.year, in_last_month.month),
        "thisyear": _year(today.year),
        "lastyear": _year(today.year - 1),
    }.get(name)


def _year(year: int) -> Period:
    return dt.date(year, 1, 1), dt.date(year, 12, 31)


def _month(year: int, month: int) -> Period:
    return dt.date(year, month, 1), dt.date(year, month, calendar.monthrange(year, month)[1])
