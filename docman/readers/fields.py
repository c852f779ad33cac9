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
_UNAMBIGUOUS_DATES = [
    re.compile(pattern + _TIME, re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})[-/. ](?P<month>\d\d?|[a-z]{3,9})[-/. ](?P<day>\d\d?)/?",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
        r"(?:[a-z]+, )?(?P<day>\d\d?)[a-z.]{0,2}[ -](?P<month>[a-z]{3,9})\.?,?[ -](?P<year>\d{4}|\d\d)",
        r"(?:[a-z]+, )?(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
    )
]
# 01/02/2024, where either of the first two numbers may be the day.
_AMBIGUOUS_DATE = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d{4}|(?<=/)\d\d)" + _TIME, re.IGNORECASE)
_INTEGER = re.compile(r"0|-?[1-9]\d{0,14}", re.ASCII)
# Three decimals could as well be thousands, and more are often an identifier.
_DECIMAL = re.compile(r"-?((0|[1-9]\d{0,12})[.,]\d\d?|0[.,]\d+|\d([.,]\d+)?E[+-]\d\d)", re.ASCII)
# 1,277.45 or 1.277,45: the whole part, its thousands separator, and the decimals.
_GROUPED = re.compile(r"(-?[1-9]\d{0,2}([,.' ])\d{3}(?:\2\d{3}){0,3})(?!\2)[.,](\d\d?)", re.ASCII)
_ONE_DECIMAL = re.compile(r"\d+[.,]\d")
_TRAILING_ZERO = re.compile(r"\d+[.,]\d0")
_PLACEHOLDER = re.compile(
    r"""\W*(?:
        (?:no|without)\ abstract(?:\ (?:is\ |was\ )?(?:available|provided|found|given))?(?:\ for\ this\ \w+)?
        | (?:an\ )?abstract\ (?:is\ )?(?:not\ available|unavailable|not\ provided|missing)(?:\ for\ this\ \w+)?
        | (?:this\ \w+|there)\ (?:has\ no|is\ no|does\ not\ have\ an)\ abstract(?:\ available)?(?:\ for\ this\ \w+)?
        | not\ available | unavailable | n/?a | nan | none | null | abstract
    )?\W*""",
    re.IGNORECASE | re.VERBOSE,
)
# A longer cell is neither a date nor a number.
_MAX_TYPED_LENGTH = 40
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]|I[Dd]\b)")
# Space, ASCII punctuation, a byte-order mark or a lone surrogate.
_NOT_IN_NAMES = re.compile(r"[\s!-/:-@\[-`{-~\ufeff\ud800-\udfff]")
_SPREADSHEET_EPOCH = dt.date(1899, 12, 30)


@lru_cache(maxsize=4096)
def field_name(heading: str) -> str:
    """`Publication Year` as `publication_year`."""
    spaced = _CAMEL_CASE_BOUNDARY.sub(" ", unicodedata.normalize("NFKC", heading))
    words = _NOT_IN_NAMES.sub(" ", spaced.lower()).split()
    return "_".join(words)


def date_order(values: Iterable[Any]) -> DateOrder | None:
    """The order of day and month that dates such as 25/03/2024 among `values` show, if they agree."""
    day_first = month_first = False
    for value in values:
        if isinstance(value, str) and (date := _AMBIGUOUS_DATE.fullmatch(value.strip())):
            day_first |= int(date[1]) > 12
            month_first |= int(date[2]) > 12
    if day_first == month_first:
        return None
    return "dmy" if day_first else "mdy"


def from_day_number(value: Any) -> Any:
    """A spreadsheet's count of days, which shows when a date has lost its format, as that date."""
    if isinstance(value, int) and 10_000 <= value < 80_000:  # From 1927 to 2119.
        return (_SPREADSHEET_EPOCH + dt.timedelta(days=value)).isoformat()
    return value


def is_unclear_date(value: Any) -> bool:
    return isinstance(value, str) and bool(_AMBIGUOUS_DATE.fullmatch(value))


@dataclass(frozen=True, slots=True)
class Fields:
    """Turns cells into metadata: strings, numbers, ISO dates and lists of strings."""

    order: DateOrder | None = None
    # Whether text stays text unless it is a whole number that reads back the same.
    as_written: bool = False
    # Whether 1.10 stays text, as it must where 1.1 means something else.
    keeps_trailing_zeros: bool = False

    def metadata(self, cells: Iterable[tuple[str, Any]]) -> dict[str, Any]:
        """The cells that hold something, under their field names."""
        metadata = {}
        for heading, cell in flatten(cells):
            name, value = field_name(heading), self.value(cell)
            if name and value not in ("", []):
                metadata[name] = value
        return metadata

    def value(self, cell: Any) -> Any:
        if isinstance(cell, str):
            return self._from_text(cell)
        if isinstance(cell, list):
            return [text for text in map(as_text, cell) if text]
        if isinstance(cell, float) and math.isfinite(cell) and not cell.is_integer():
            return cell
        return self.value(as_text(cell))

    def _from_text(self, cell: str) -> str | int | float:
        if len(cell) > _MAX_TYPED_LENGTH:
            return clean(cell)
        if self.as_written:
            return int(cell) if _INTEGER.fullmatch(cell.strip()) else clean(cell)
        if self.keeps_trailing_zeros and _TRAILING_ZERO.fullmatch(cell.strip()):
            return cell.strip()
        return _typed(cell, self.order)


def has_unpadded_decimals(cells: Iterable[Any]) -> bool:
    """Whether a column has a cell such as 1.1. Then 1.10 is no padded amount, but a section or a version."""
    return any(isinstance(cell, str) and _ONE_DECIMAL.fullmatch(cell.strip()) for cell in cells)


def is_missing_abstract(text: str) -> bool:
    """Whether a database wrote this in place of an abstract."""
    return len(text) < 80 and bool(_PLACEHOLDER.fullmatch(text))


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
    """`text` as a number or an ISO date if it clearly is one."""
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
    if match := _AMBIGUOUS_DATE.fullmatch(text):
        first, second, year = match.groups()
        order = order or ("dmy" if first == second else date_order([text]))
        if order is None:
            return None
        day, month = (first, second) if order == "dmy" else (second, first)
        return _date(year, month, day)
    for pattern in _UNAMBIGUOUS_DATES:
        if match := pattern.fullmatch(text):
            return _date(match["year"], match["month"], match["day"])
    return None


def _date(year: str, month: str, day: str) -> str | None:
    full_year = int(year)
    if len(year) == 2:  # Read as spreadsheets read it.
        full_year += 2000 if full_year < 30 else 1900
    try:
        month_number = MONTHS.get(month.lower()) or int(month)
        return dt.date(full_year, month_number, int(day)).isoformat()
    except ValueError:
        return None
