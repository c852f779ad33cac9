"""Names and values of metadata, spelt one way whatever the file's habits."""

import datetime as dt
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from docman.readers.reading import clean
from docman.types.files import DateOrder

_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:length]: n for n, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 4, 9)}
_TIME = r"(?:[T ,]+\d\d?:\d\d[\d:.]*\s?(?:[AP]M|Z|UTC|[+-][\d:]+)?)?"
_DATES = [
    re.compile(pattern + _TIME, re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})[-/. ](?P<month>\d\d?|[a-z]{3,9})[-/. ](?P<day>\d\d?)/?",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
        r"(?:[a-z]+, )?(?P<day>\d\d?)[a-z.]{0,2}[ -](?P<month>[a-z]{3,9})\.?,?[ -](?P<year>\d{4}|\d\d)",
        r"(?:[a-z]+, )?(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
    )
]
_EITHER_ORDER = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d{4}|(?<=/)\d\d)" + _TIME, re.IGNORECASE)
_INTEGER = re.compile(r"0|-?[1-9]\d{0,14}", re.ASCII)
# Three decimals could as well be thousands, and more are often an identifier.
_DECIMAL = re.compile(r"-?((0|[1-9]\d{0,12})[.,]\d\d?|0[.,]\d+|\d([.,]\d+)?E[+-]\d\d)", re.ASCII)
_GROUPED = re.compile(r"(-?[1-9]\d{0,2}([,.' ])\d{3}(?:\2\d{3}){0,3})(?!\2)[.,](\d\d?)", re.ASCII)
_LONGEST_DATE = 40


@lru_cache(maxsize=4096)
def field_name(heading: str) -> str:
    """`Publication Year` as `publication_year`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|I[Dd]\b)", " ", unicodedata.normalize("NFKC", heading))
    return "_".join(re.sub(r"[\s!-/:-@\[-`{-~\ufeff\ud800-\udfff]", " ", spaced.lower()).split())


def date_order(values: Iterable[Any]) -> DateOrder | None:
    """The order of day and month that dates such as 25/03/2024 among `values` show, if they agree."""
    dates = [
        match
        for value in values
        if isinstance(value, str) and (match := _EITHER_ORDER.fullmatch(value.strip()))
    ]
    day_first, month_first = (any(int(date[place]) > 12 for date in dates) for place in (1, 2))
    return None if day_first == month_first else "dmy" if day_first else "mdy"


def from_day_number(value: Any) -> Any:
    """A spreadsheet's count of days, which shows when a date has lost its format, as that date."""
    is_day = isinstance(value, int) and 10_000 <= value < 80_000
    return (dt.date(1899, 12, 30) + dt.timedelta(value)).isoformat() if is_day else value


def is_unclear_date(value: Any) -> bool:
    return isinstance(value, str) and bool(_EITHER_ORDER.fullmatch(value))


@dataclass(frozen=True, slots=True)
class Fields:
    """Turns cells into metadata: strings, numbers, ISO dates and lists of strings."""

    order: DateOrder | None = None

    def metadata(self, cells: Iterable[tuple[str, Any]]) -> dict[str, Any]:
        """The cells that hold something, under their field names."""
        return {
            key: value
            for name, cell in flatten(cells)
            if (value := self.value(cell)) not in ("", []) and (key := field_name(name))
        }

    def value(self, cell: Any) -> Any:
        if isinstance(cell, str):
            return _typed(cell, self.order) if len(cell) <= _LONGEST_DATE else clean(cell)
        if isinstance(cell, list):
            return [text for text in map(as_text, cell) if text]
        if isinstance(cell, float) and math.isfinite(cell) and not cell.is_integer():
            return cell
        return self.value(as_text(cell))


def flatten(cells: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Nested objects as cells of their own: `author.name`, but plain `year` for `metadata.year`."""
    for name, cell in cells:
        if isinstance(cell, dict):
            prefix = "" if name in ("metadata", "meta") else f"{name}."
            yield from flatten((prefix + key, value) for key, value in cell.items())
        else:
            yield name, cell


def as_text(cell: Any) -> str:
    """A cell as the text that a person would have typed."""
    if isinstance(cell, str):
        return clean(cell)
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, list):
        return "\n".join(map(as_text, cell))
    if isinstance(cell, dict):
        return " ".join(map(as_text, cell.values()))
    return str(cell)


@lru_cache(maxsize=16384)
def _typed(text: str, order: DateOrder | None) -> str | int | float:
    text = clean(text)
    figures = unicodedata.normalize("NFKC", text)
    if grouped := _GROUPED.fullmatch(figures):
        figures = f"{grouped[1].replace(grouped[2], '')}.{grouped[3]}"
    if _INTEGER.fullmatch(figures):
        return int(figures)
    if _DECIMAL.fullmatch(figures):
        number = float(figures.replace(",", "."))
        return int(number) if number.is_integer() else number
    if text.lower() in ("true", "false"):
        return text.lower()
    return iso_date(text, order) or text


def iso_date(text: str, order: DateOrder | None = None) -> str | None:
    """`text` as YYYY-MM-DD, if it is a date that can be read only one way."""
    if match := _EITHER_ORDER.fullmatch(text):
        first, second, year = match.groups()
        order = order or ("dmy" if first == second else date_order([text]))
        return order and (_date(year, second, first) if order == "dmy" else _date(year, first, second))
    for pattern in _DATES:
        if match := pattern.fullmatch(text):
            return _date(match["year"], match["month"], match["day"])
    return None


def _date(year: str, month: str, day: str) -> str | None:
    # Two-digit years are read as spreadsheets read them.
    century = 0 if len(year) == 4 else 2000 if int(year) < 30 else 1900
    try:
        return dt.date(century + int(year), MONTHS.get(month.lower()) or int(month), int(day)).isoformat()
    except ValueError:
        return None
