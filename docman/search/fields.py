"""Matching the values of metadata fields: by their words, by pattern, or by range."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from fnmatch import fnmatchcase

from docman.text.words import fold, patterns, words

TEXT_FIELDS = ("title", "text")
OWN_FIELDS = ("id", "source")
SHADOWED_PREFIX = "meta_"

Test = Callable[[str], bool]

_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")
_YEAR_FIRST = re.compile(r"([0-9]{4})([-/])([0-9]{1,2})(?:\2([0-9]{1,2}))?")
_YEAR_LAST = re.compile(r"[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4}")


def query_names(stored: Iterable[str], reserved: Iterable[str]) -> dict[str, list[str]]:
    """The metadata names behind each name that a query can use."""
    names: dict[str, list[str]] = {}
    taken = {*TEXT_FIELDS, *OWN_FIELDS, *reserved}
    for name in stored:
        # "Due date" is typed as due_date. A name that is taken, or starts with a digit, gets a prefix.
        typed = re.sub(r"\W+", "_", name.casefold()).strip("_")
        usable = typed not in taken and re.match(r"[^\W\d]", typed)
        names.setdefault(typed if usable else SHADOWED_PREFIX + typed, []).append(name)
    return names


def range_bound(text: str) -> str:
    """One end of a range, with a date spelt as dates are stored."""
    text = text.strip("\"'")
    if _YEAR_LAST.fullmatch(text):
        raise ValueError(f"{text} could have the day or the month first. Write dates as 2024-03-31.")
    if re.search(r"""[\[\]{}"']""", text):
        raise ValueError("The end of a range cannot hold brackets or quotes.")
    if date := _YEAR_FIRST.fullmatch(text):
        return "-".join(part.zfill(2) for part in date.group(1, 3, 4) if part)
    return "" if text == "*" else text


def containing(wanted: str) -> Test:
    """Values that hold these words in this order; numbers must be equal."""
    if _YEAR_FIRST.fullmatch(wanted):
        wanted = range_bound(wanted)
    phrase = _padded_words(wanted)
    is_number = _NUMBER.fullmatch(wanted)

    def test(value: str) -> bool:
        if is_number and _NUMBER.fullmatch(value):
            return _compare(value, wanted) == 0
        if not phrase.strip():  # punctuation alone
            return value == wanted
        return phrase in _padded_words(value)

    return test


def _padded_words(text: str) -> str:
    """The words with a space on both sides of each, so that a substring test matches whole words."""
    return f" {' '.join(words(text))} "


def matching_pattern(pattern: str) -> Test:
    """Values with a run of words that fits a wildcard pattern."""
    parts = patterns(pattern)

    def test(value: str) -> bool:
        found = words(value)
        runs = zip(*(found[at:] for at in range(len(parts))), strict=False)
        return any(all(map(fnmatchcase, run, parts)) for run in runs)

    return test


def between(low: str | None, high: str | None, *, exclude_low: bool, exclude_high: bool) -> Test:
    """Values in a range. An end that is empty or None is open."""

    def within(value: str, bound: str | None, side: int, strictly: bool) -> bool:
        if not bound:
            return True
        order = _compare(value, bound)
        return order == side or (order == 0 and not strictly)

    return lambda value: within(value, low, 1, exclude_low) and within(value, high, -1, exclude_high)


def _compare(value: str, bound: str) -> int | None:
    """-1, 0 or 1 as the value is below, at or above the bound; None if only one of them starts with a digit.

    Numbers compare by size. Other text compares up to the shorter one's length, so 2020-03-01 is at "2020".
    """
    if _NUMBER.fullmatch(value) and _NUMBER.fullmatch(bound):
        return (Decimal(value) > Decimal(bound)) - (Decimal(value) < Decimal(bound))
    if not value or value[0].isdigit() != bound[0].isdigit():
        return None
    value, bound = fold(value)[: len(bound)], fold(bound)[: len(value)]
    return (value > bound) - (value < bound)
