"""The fields that a query can name, and matching their values: by words, by pattern, or by range."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import NamedTuple

from docman.search import periods
from docman.search.tree import Filter, Range
from docman.text.words import fold, patterns, words

TEXT_FIELDS = ("title", "text")
OWN_FIELDS = ("id", "source")
LABEL_FIELDS = ("label", "category", "status")
DATE_FIELD = "date"
DATE_SHORTHANDS = {"before": "<", "after": ">", "since": ">="}
SHADOWED_PREFIX = "meta_"

Test = Callable[[str], bool]

_BUILT_IN = (*TEXT_FIELDS, *OWN_FIELDS, *LABEL_FIELDS, DATE_FIELD)
# What other programs call a field. A name means this only while no field or group has it.
_ALIASES = {
    "subject": "title",
    "body": "text",
    "content": "text",
    "abstract": "text",
    "file": "source",
    "filename": "source",
    "path": "source",
    "year": DATE_FIELD,
    "from": "sender",
    "sender": "from",
}
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")
_YEAR_FIRST = re.compile(r"([0-9]{4})([-/])([0-9]{1,2})(?:\2([0-9]{1,2}))?")
_YEAR_LAST = re.compile(r"[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4}")


class Fields(NamedTuple):
    """A collection's fields, under the names that a query uses."""

    meanings: dict[str, str]  # the field of each name that may stand before a colon
    metadata: dict[str, list[str]]  # the stored names behind a field
    groups: dict[str, list[str]]  # the groups behind a field

    @staticmethod
    def of(metadata_names: Iterable[str], group_names: Iterable[str]) -> "Fields":
        metadata, groups = (
            _by_typed_name(metadata_names, SHADOWED_PREFIX),
            _by_typed_name(group_names, "group_"),
        )
        # Mail has its sender in `from` and paperwork in a group, and one filter should find both.
        for name, other in (("sender", "from"), ("from", "sender")):
            if name in groups and other in metadata:
                metadata.setdefault(name, metadata[other])
        own = {name: name for name in (*_BUILT_IN, *metadata, *groups)}
        plurals = {f"{name}s": name for name in (*metadata, *groups)}
        singulars = {name.removesuffix("s"): name for name in (*metadata, *groups)}
        aliases = {alias: name for alias, name in _ALIASES.items() if name in own}
        shorthands = {name: name for name in DATE_SHORTHANDS}
        return Fields(shorthands | aliases | plurals | singulars | own, metadata, groups)


def _by_typed_name(stored: Iterable[str], prefix: str) -> dict[str, list[str]]:
    """ "Due date" is typed as due_date. A name that is built in, or starts with a digit, gets the prefix."""
    names: dict[str, list[str]] = {}
    for name in stored:
        typed = re.sub(r"\W+", "_", name.casefold()).strip("_")
        usable = typed not in (*_BUILT_IN, *DATE_SHORTHANDS) and re.match(r"[^\W\d]", typed)
        names.setdefault(typed if usable else prefix + typed, []).append(name)
    return names


def range_bound(text: str) -> str:
    """One end of a range, with a date spelt as dates are stored."""
    text = text.strip("\"'")
    if _YEAR_LAST.fullmatch(text):
        return periods.whole_date(text).isoformat()
    if re.search(r"""[\[\]{}"']""", text):
        raise ValueError("The end of a range cannot hold brackets or quotes.")
    if date := _YEAR_FIRST.fullmatch(text):
        return "-".join(part.zfill(2) for part in date.group(1, 3, 4) if part)
    return "" if text == "*" else text


def test_of(wanted: Filter) -> Test:
    if isinstance(wanted.value, Range):
        return _between(wanted.value)
    if wanted.is_pattern:
        return _matching_pattern(wanted.value)
    return wanted.value.__eq__ if wanted.field == "id" else _containing(wanted.value)


def _containing(wanted: str) -> Test:
    """Values that hold these words in this order; numbers must be equal."""
    if _YEAR_FIRST.fullmatch(wanted):
        wanted = range_bound(wanted)
    phrase = _padded_words(wanted)
    as_stored = None
    if _YEAR_LAST.fullmatch(wanted):
        with suppress(ValueError):  # it may be no date, but a sort code
            as_stored = range_bound(wanted)
    is_number = _NUMBER.fullmatch(wanted)

    def test(value: str) -> bool:
        if is_number and _NUMBER.fullmatch(value):
            return _compare(value, wanted) == 0
        if not phrase.strip():  # punctuation alone
            return value == wanted
        return value == as_stored or phrase in _padded_words(value)

    return test


def _padded_words(text: str) -> str:
    """The words with a space on both sides of each, so that a substring test matches whole words."""
    return f" {' '.join(words(text))} "


def _matching_pattern(pattern: str) -> Test:
    """Values with a run of words that fits a wildcard pattern."""
    parts = patterns(pattern)

    def test(value: str) -> bool:
        found = words(value)
        runs = zip(*(found[at:] for at in range(len(parts))), strict=False)
        return any(all(map(fnmatchcase, run, parts)) for run in runs)

    return test


def _between(ends: Range) -> Test:
    def within(value: str, bound: str, side: int, strictly: bool) -> bool:
        if not bound:
            return True
        order = _compare(value, bound)
        return order == side or (order == 0 and not strictly)

    return lambda value: (
        within(value, ends.low, 1, ends.exclude_low) and within(value, ends.high, -1, ends.exclude_high)
    )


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
