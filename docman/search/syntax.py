"""Check a query, and hand Whoosh's parser only the forms that it reads correctly.

Left alone, the parser passes open quotes and stray operators silently, searches *for* `-word`,
and raises on `NOT NOT`.
"""

import difflib
import re
from collections.abc import Collection
from functools import cache
from typing import Any, TypeAlias

from whoosh import qparser

from docman.errors import QueryError
from docman.search.fields import TEXT_FIELDS, range_bound
from docman.text.words import patterns

Tree: TypeAlias = Any  # a whoosh.query.Query
ANY_FIELD = "_any"
LONGEST_QUERY = 10_000
DEEPEST_NESTING = 40
WIDEST_SLOP = 100

_QUOTES = str.maketrans({"“": '"', "”": '"', "„": '"'} | dict.fromkeys("\t\n\r\u00a0\u3000", " "))
_TOKEN = re.compile(
    r"""\s*(?:
      (?P<open>\() | (?P<close>\)(?:\^[0-9]+(?:\.[0-9]+)?)?)
    | (?P<negation>NOT(?=[\s("]|$) | -(?=[^\s)-]))
    | (?P<operator>(?:ANDNOT|ANDMAYBE|AND|OR)(?=[\s()"]|$))
    | (?P<field>[^\W\d]\w*:(?!//))
    | (?P<phrase>"[^"]*"(?:~[0-9]+)?(?:\^[0-9]+(?:\.[0-9]+)?)?) | (?P<quote>")
    | (?P<range>[\[{]\s*(?:(?P<low>[^\s\]}]+)\s+)??(?i:TO)(?:\s+(?P<high>[^\s\]}]+))?\s*[\]}])
    | (?P<word>[^\s()"]+)
    )""",
    re.VERBOSE,
)
_COMPARISON = re.compile(r"([<>]=?)(.+)")
_BOOSTED = re.compile(r"(.+?)(\^[0-9]+(?:\.[0-9]+)?)?")
_COMPARISON_AS_RANGE = {">": "{{{} TO]", ">=": "[{} TO]", "<": "[TO {}}}", "<=": "[TO {}]"}


def parse(query: str, fields: Collection[str]) -> Tree:
    """Whoosh's tree for a query. `fields` are the lower-case names that may stand before a colon."""
    if len(query) > LONGEST_QUERY:
        raise QueryError(
            f"A query may have {LONGEST_QUERY:,} characters. Find similar takes longer texts.", "", 0
        )
    return _parser().parse(_Rewriter(query, fields).rewrite(), normalize=False)


@cache
def _parser() -> qparser.QueryParser:
    parser = qparser.QueryParser(ANY_FIELD, schema=None)
    parser.remove_plugin_class(qparser.SingleQuotePlugin)  # apostrophes are not quotes
    parser.remove_plugin_class(qparser.EveryPlugin)
    return parser


class _Rewriter:
    """Reads the query token by token. Each named group of `_TOKEN` has a method of that name."""

    def __init__(self, query: str, fields: Collection[str]) -> None:
        self.query, self.fields = query.translate(_QUOTES), fields
        self.output: list[str] = []
        self.open_brackets: list[
            tuple[int, str]
        ] = []  # where each open one is, and the field that applies inside
        self.pending_operator: tuple[str, int] | None = None  # its text and position, until its operand comes
        self.has_operand = False
        self.negated = False
        self.field = ""
        self.nesting_operators = 0  # ANDNOT and ANDMAYBE nest the tree as brackets do

    def rewrite(self) -> str:
        for token in _TOKEN.finditer(self.query):
            kind = token.lastgroup or ""
            getattr(self, f"_{kind}")(token, token.start(kind))
            if len(self.open_brackets) + self.nesting_operators > DEEPEST_NESTING:
                raise self._error(
                    f"The query is nested over {DEEPEST_NESTING} deep. Simplify it.", token.start(kind)
                )
        if self.open_brackets:
            raise self._error(
                "This bracket is never closed. Add a ) or take it out.", self.open_brackets[-1][0]
            )
        self._require_operand("The query is empty. Type some words, or * for every document.", 0)
        return " ".join(self.output)

    def _error(self, problem: str, at: int) -> QueryError:
        return QueryError(problem, self.query, at)

    def _require_operand(self, problem: str, at: int) -> None:
        if self.pending_operator:
            raise self._error(
                f"{self.pending_operator[0]} needs something after it.", self.pending_operator[1]
            )
        if not self.has_operand:
            raise self._error(problem, at)

    def _operand(self, text: str) -> None:
        self.output.append("NOT " * self.negated + (f"{self.field}:" if self.field else "") + text)
        self.pending_operator, self.has_operand, self.negated, self.field = None, True, False, ""

    @property
    def _current_field(self) -> str:
        return self.field or (self.open_brackets[-1][1] if self.open_brackets else "")

    @property
    def _in_text_field(self) -> bool:
        return self._current_field in ("", *TEXT_FIELDS)

    def _open(self, token: re.Match[str], at: int) -> None:
        self.open_brackets.append((at, self._current_field))
        self._operand("(")
        self.has_operand = False

    def _close(self, token: re.Match[str], at: int) -> None:
        if not self.open_brackets:
            raise self._error("This bracket closes nothing. Add a ( or take it out.", at)
        self._require_operand("These brackets are empty.", self.open_brackets.pop()[0])
        self.output.append(token["close"])

    def _negation(self, token: re.Match[str], at: int) -> None:
        if self.field and token["negation"] == "-":
            raise self._error(
                f'Write -{self.field}:value to leave out, or {self.field}:"-value" to find.', at
            )
        self.negated, self.pending_operator = not self.negated, (token["negation"], at)

    def _operator(self, token: re.Match[str], at: int) -> None:
        operator = token["operator"]
        self._require_operand(f"{operator} needs something before it.", at)
        self.output.append(operator)
        self.pending_operator = operator, at
        self.nesting_operators += operator not in ("AND", "OR")

    def _field(self, token: re.Match[str], at: int) -> None:
        name, rest = token["field"][:-1].casefold(), self.query[token.end() : token.end() + 1]
        if self.field:
            raise self._error("A value with a colon in it needs quotes around it.", at)
        if name in self.fields:
            self.field, self.pending_operator = name, (token["field"], at)
        elif not rest.strip():  # as in "Re: launch"
            self._operand(f'"{name}"')
        else:
            close = difflib.get_close_matches(name, self.fields, 1)
            hint = (
                f"Did you mean {close[0]}:?" if close else f"The fields are {', '.join(sorted(self.fields))}."
            )
            raise self._error(f"There is no field {name!r}. {hint} To find it as text, put it in quotes.", at)

    def _quote(self, token: re.Match[str], at: int) -> None:
        raise self._error('This quote is never closed. Add a " or take it out.', at)

    def _phrase(self, token: re.Match[str], at: int) -> None:
        slop = re.search(r'"~([0-9]+)[^"]*$', token["phrase"])
        if slop and not 0 < int(slop[1][:9]) <= WIDEST_SLOP:
            raise self._error(f"The distance after ~ must be from 1 to {WIDEST_SLOP}.", at + slop.start(1))
        self._operand(token["phrase"])

    def _range(self, token: re.Match[str], at: int) -> None:
        if self._in_text_field:
            raise self._error("A range needs a metadata field before it, as in date:[2020 TO 2022].", at)
        low, high = (self._bound(token[end] or "", token.start(end)) for end in ("low", "high"))
        self._operand(f"{token['range'][0]}{f'{low} TO {high}'.strip()}{token['range'][-1]}")

    def _word(self, token: re.Match[str], at: int) -> None:
        boosted = _BOOSTED.fullmatch(token["word"])
        word, boost = boosted.groups("") if boosted else (token["word"], "")
        if not self._in_text_field and (comparison := _COMPARISON.fullmatch(word)):
            self._operand(_COMPARISON_AS_RANGE[comparison[1]].format(self._bound(comparison[2], at)))
        elif not self._in_text_field and word[0] in "[{":
            raise self._error("Write a range as [2020 TO 2022], and close it.", at)
        elif "*" in word or "?" in word:
            # What Whoosh would take for syntax only separates words anyway.
            self._operand(re.sub(r"[\[\]{}:^]", "/", word if patterns(word) else "*") + boost)
        else:
            self._operand(f'"{word}"{boost}')

    def _bound(self, text: str, at: int) -> str:
        try:
            return range_bound(text)
        except ValueError as error:
            raise self._error(str(error), at) from None
