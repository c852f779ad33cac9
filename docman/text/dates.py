"""Find the dates in a text, in the forms that people write them."""

import datetime as dt
import re
from collections.abc import Iterator
from typing import NamedTuple

from docman.text.month_names import month_number

_EARLIEST_YEAR, _LATEST_YEAR = 1800, 2099
_YEARS_AHEAD = 10  # a two-digit year further in the future belongs to the last century
_BUDDHIST_ERA = 543

_NAME = r"[^\W\d_][^\s\d.,/-]{1,12}"
_ORDINAL = r"(?:\s?(?:st|nd|rd|t\s?h|er|[º°ª])(?![a-z]))?"
_LONG_YEAR = r"(?:1[89]|20|[^\D0-9]{2})\d\d"  # the last is for the digits of other scripts
_NO_MORE_DIGITS = r"(?!\d|[.,:]\d)"
_NUMBER = re.compile(r"\d\d*")  # spelt so, `re` skips to the next digit much faster than with \d+
# Each form is tried where a number starts.
_FORMS = re.compile(
    rf"""
      (?P<year_first> ({_LONG_YEAR}) (?P<mark>[-/.])\ ?(\d\d?) (?P=mark)\ ?(\d\d?) (?!\d) )
    | (?P<east_asian> ({_LONG_YEAR}) \s?[年년]\s? (\d\d?) \s?[月월]\s? (\d\d?) \s?[日일号] )
    | (?P<year_last> (\d\d?) \ ?(?P<sign>[-/.])\ ?(\d\d?) \ ?(?P=sign)
        (?:\ ?({_LONG_YEAR}|25\d\d)(?!\d(?!\d?:\d\d)) | (?:(?<!\.)\ )?(\d\d){_NO_MORE_DIGITS}(?!(?P=sign)\d)) )
    | (?P<compact> ({_LONG_YEAR}) (\d\d) (\d\d) (?!\d) )
    | (?P<year_then_name> ({_LONG_YEAR}) [-/.]\ ?({_NAME}) [-/.\ ]+ (\d\d?) {_NO_MORE_DIGITS} )
    | (?P<day_then_name> (\d\d?) {_ORDINAL} [\s_]*+(?:day\s+of|day|of|de(?=\s)|[-/.])?[\s_]*+ ({_NAME})
        \.?\s*+(?:del?\s|of\s|[-/,])?\s*+
        (?:({_LONG_YEAR})(?!\d) | '?(\d\d){_NO_MORE_DIGITS}(?!{_ORDINAL},?\s*{_LONG_YEAR})) )
    """,
    re.VERBOSE | re.IGNORECASE,
)
# "March 3, 2024" is found from its day as well, by looking back for the name.
_DAY_AND_YEAR = re.compile(
    rf"(\d\d?){_ORDINAL}(?:[\s_]*[,./-]\s*|\s+)(?:({_LONG_YEAR})(?!\d)|(?<=[,/-])\s?'?(\d\d){_NO_MORE_DIGITS})",
    re.IGNORECASE,
)
_NAME_BEFORE = re.compile(rf"(?<![^\W\d_])({_NAME})[.,]?[\s_/-]*$")


class Mention(NamedTuple):
    """A date in a text. The two readings differ only for one like 03/04/2024."""

    start: int
    end: int
    day_first: dt.date
    month_first: dt.date
    form: str  # the name of its group in `_FORMS`, or "name_then_day"
    separator: str = ""  # of a date in digits that ends with its year
    order: int = 0  # what it shows of its writer's habit: 1 for the day first, -1 for the month first

    @property
    def is_ambiguous(self) -> bool:
        return self.day_first != self.month_first


def mentions(text: str) -> Iterator[Mention]:
    """Each whole date, with day, month and year, in order."""
    covered = 0
    for number in _NUMBER.finditer(text):
        if number.start() >= covered and (mention := _mention_at(text, number.start())):
            covered = mention.end
            yield mention


def _mention_at(text: str, start: int) -> Mention | None:
    if (match := _FORMS.match(text, start)) and (mention := _read(match)):
        return mention
    if (match := _DAY_AND_YEAR.match(text, start)) and (
        name := _NAME_BEFORE.search(text, max(0, start - 30), start)
    ):
        date = _date(match[2] or match[3], month_number(name[1]), match[1])
        return Mention(name.start(), match.end(), date, date, "name_then_day", order=-1) if date else None
    return None


def _read(match: re.Match[str]) -> Mention | None:
    form = match.lastgroup or ""
    # Of the groups that matched, all but the form's own and the separator are the date's three parts.
    first, second, third = (
        part for part in match.groups() if part and part != match[0] and part not in "-/."
    )
    if form == "year_last":
        return _either_order(match, first, second, third)
    if form == "day_then_name":
        date = _date(third, month_number(second), first)
    else:
        date = _date(first, month_number(second) if form == "year_then_name" else second, third)
    order = 1 if form == "day_then_name" and "day" not in match[0].lower() else 0
    return Mention(*match.span(), date, date, form, order=order) if date else None


def _either_order(match: re.Match[str], first: str, second: str, year: str) -> Mention | None:
    separator = match["sign"]
    before = match.string[max(0, match.start() - 2) : match.start()]
    if before[:1].isdigit() and before[1:] == separator:  # the tail of a longer number, such as an IP address
        return None
    day_first, month_first = _date(year, second, first), _date(year, first, second)
    if day_first and month_first:
        return Mention(*match.span(), day_first, month_first, "year_last", separator)
    if only := day_first or month_first:
        return Mention(*match.span(), only, only, "year_last", separator, 1 if day_first else -1)
    return None


def _date(year: str, month: str | int | None, day: str) -> dt.date | None:
    full_year = int(year)
    if len(year) == 2:
        full_year += 2000 if 2000 + full_year <= dt.date.today().year + _YEARS_AHEAD else 1900
    elif full_year > _LATEST_YEAR:
        full_year -= _BUDDHIST_ERA
    try:
        date = dt.date(full_year, int(month or 0), int(day))
    except ValueError:
        return None
    return date if _EARLIEST_YEAR <= date.year <= _LATEST_YEAR else None
