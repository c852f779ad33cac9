"""What one word, phrase or range of a query asks for. A `ValueError` says what is wrong with it."""

import re

from docman.search import periods
from docman.search.fields import DATE_FIELD, DATE_SHORTHANDS, range_bound
from docman.search.tree import ANY_FIELD, Everything, Filter, Node, Range, Text
from docman.text import is_unspaced
from docman.text.words import patterns

MOST_EDITS = 2
LONGEST_LOOSE_PHRASE = 20

_COMPARISON = re.compile(r"([<>])(=?)(.+)")
_DOTTED_RANGE = re.compile(r"(\d[\d./-]*?)?\.\.(\d[\d./-]*)?")
_YEAR_RANGE = re.compile(r"(\d{4})[-–](\d{4})")
_FUZZY = re.compile(r"(.+)~([0-9]*)")
_TRUNCATED = re.compile(r"(?<=[^\W\d_]{3})[$%][0-9]?$")  # how library databases write orbit*
_FIELD_TAG = re.compile(r"\[(tiab|ti|ab|tw|au|mh|mesh)\b|\.(ti|ab|tw|mp|kw)(,[a-z]{2})*\.$", re.IGNORECASE)
# C++, Notepad++, C# and A+. In "invoice#" and "a+b" the sign is punctuation.
_SIGNED_NAME = re.compile(r"\b(?:[a-z]+\+\+(?![a-z+])|[a-z][#+](?![\w+#]))")


def word(field: str, text: str) -> Node:
    """An unquoted word in the title, the text or any field."""
    if field == ANY_FIELD and not text.strip("*"):
        return Everything()
    if _FIELD_TAG.search(text):
        raise ValueError(
            "A field goes before its word, as in title:orbit. A plain word is sought everywhere."
        )
    if (fuzzy := _FUZZY.fullmatch(text)) and len(terms := _terms(fuzzy[1])) == 1:
        edits = int(fuzzy[2][:9] or 1)
        if edits > MOST_EDITS or "*" in terms[0] or "?" in terms[0]:
            raise ValueError(f"~ takes a whole word, and lets at most {MOST_EDITS} of its letters differ.")
        return Text(field, terms, edits=edits)
    return Text(field, _terms(_TRUNCATED.sub("*", text)), hyphenated="-" in text, signed=_signed_names(text))


def phrase(field: str, text: str, slop: int) -> Text:
    terms = _terms(text)
    if slop > 1 and len(terms) > LONGEST_LOOSE_PHRASE:
        raise ValueError(
            f"A phrase with ~ may have {LONGEST_LOOSE_PHRASE} words. Find similar takes longer texts."
        )
    return Text(field, terms, quoted=True, slop=slop, signed=_signed_names(text))


def _signed_names(text: str) -> tuple[str, ...]:
    return tuple(_SIGNED_NAME.findall(text.lower()))


def _terms(text: str) -> tuple[str, ...]:
    terms = [term for term in patterns(text) if term.strip("?")]  # a lone ? is punctuation
    if any(map(is_unspaced, terms)):  # character bigrams match inside longer words anyway
        terms = [term for term in terms if term.strip("*?")]
    return tuple(terms)


def value(field: str, text: str, typed: str, *, quoted: bool) -> Filter:
    """A filter by a value, or by a comparison or range that is written as one word."""
    if field in DATE_SHORTHANDS:
        field, text, quoted = DATE_FIELD, DATE_SHORTHANDS[field] + text, False
    if not quoted:
        if comparison := _COMPARISON.fullmatch(text):
            sign, equals, bound = comparison.groups()
            ends = Range(bound, "", not equals) if sign == ">" else Range("", bound, False, not equals)
            return between(field, ends, typed)
        if dotted := _DOTTED_RANGE.fullmatch(text) or (field == DATE_FIELD and _YEAR_RANGE.fullmatch(text)):
            return between(field, Range(dotted[1] or "", dotted[2] or ""), typed)
        if text[0] in "[{":
            raise ValueError("Write a range as [2020 TO 2022], and close it.")
    if field == DATE_FIELD:
        return between(field, Range(text, text), typed)
    return Filter(
        field, " ".join(text.split()), typed, is_pattern=not quoted and ("*" in text or "?" in text)
    )


def between(field: str, ends: Range, typed: str) -> Filter:
    if field in DATE_SHORTHANDS:
        raise ValueError(f"{field}: takes one date. For a range, write date:[2020 TO 2022].")
    if field == DATE_FIELD:
        return Filter(field, periods.days(ends), typed)
    return Filter(
        field,
        Range(range_bound(ends.low), range_bound(ends.high), ends.exclude_low, ends.exclude_high),
        typed,
    )
