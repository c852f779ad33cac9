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
_PIECE = re.compile(
    r"""\s*(?:
      (?P<open>\() | (?P<close>\)(?:\^[0-9]+(?:\.[0-9]+)?)?)
    | (?P<negation>NOT(?=[\s("]|$) | -(?=[^\s)-]))
    | (?P<joiner>(?:ANDNOT|ANDMAYBE|AND|OR)(?=[\s()"]|$))
    | (?P<field>[^\W\d]\w*:(?!//))
    | (?P<phrase>"[^"]*"(?:~[0-9]+)?(?:\^[0-9]+(?:\.[0-9]+)?)?) | (?P<quote>")
    | (?P<range>[\[{]\s*(?:(?P<low>[^\s\]}]+)\s+)??(?i:TO)(?:\s+(?P<high>[^\s\]}]+))?\s*[\]}])
    | (?P<word>[^\s()"]+)
    )""",
    re.VERBOSE,
)
_COMPARISON = re.compile(r"([<>]=?)(.+)")
_BOOSTED = re.compile(r"(.+?)(\^[0-9]+(?:\.[0-9]+)?)?")
_COMPARED = {">": "{{{} TO]", ">=": "[{} TO]", "<": "[TO {}}}", "<=": "[TO {}]"}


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
    def __init__(self, query: str, fields: Collection[str]) -> None:
        self.query, self.fields = query.translate(_QUOTES), fields
        self.output: list[str] = []
        self.brackets: list[tuple[int, str]] = []  # where each open one is, and the field that applies inside
        self.waiting: tuple[str, int] | None = None  # the last piece, if it needs an operand after it
        self.has_operand = False
        self.negated = False
        self.field = ""
        self.chained = 0  # ANDNOT and ANDMAYBE nest the tree as brackets do

    def rewrite(self) -> str:
        for piece in _PIECE.finditer(self.query):
            kind = piece.lastgroup or ""
            getattr(self, f"_{kind}")(piece, piece.start(kind))
            if len(self.brackets) + self.chained > DEEPEST_NESTING:
                raise self._fault(
                    f"The query is nested over {DEEPEST_NESTING} deep. Simplify it.", piece.start(kind)
                )
        if self.brackets:
            raise self._fault("This bracket is never closed. Add a ) or take it out.", self.brackets[-1][0])
        self._require_operand("The query is empty. Type some words, or * for every document.", 0)
        return " ".join(self.output)

    def _fault(self, problem: str, at: int) -> QueryError:
        return QueryError(problem, self.query, at)

    def _require_operand(self, otherwise: str, at: int) -> None:
        if self.waiting:
            raise self._fault(f"{self.waiting[0]} needs something after it.", self.waiting[1])
        if not self.has_operand:
            raise self._fault(otherwise, at)

    def _operand(self, text: str) -> None:
        self.output.append("NOT " * self.negated + (f"{self.field}:" if self.field else "") + text)
        self.waiting, self.has_operand, self.negated, self.field = None, True, False, ""

    @property
    def _scope(self) -> str:
        return self.field or (self.brackets[-1][1] if self.brackets else "")

    @property
    def _in_text(self) -> bool:
        return self._scope in ("", *TEXT_FIELDS)

    def _open(self, piece: re.Match[str], at: int) -> None:
        self.brackets.append((at, self._scope))
        self._operand("(")
        self.has_operand = False

    def _close(self, piece: re.Match[str], at: int) -> None:
        if not self.brackets:
            raise self._fault("This bracket closes nothing. Add a ( or take it out.", at)
        self._require_operand("These brackets are empty.", self.brackets.pop()[0])
        self.output.append(piece["close"])

    def _negation(self, piece: re.Match[str], at: int) -> None:
        if self.field and piece["negation"] == "-":
            raise self._fault(
                f'Write -{self.field}:value to leave out, or {self.field}:"-value" to find.', at
            )
        self.negated, self.waiting = not self.negated, (piece["negation"], at)

    def _joiner(self, piece: re.Match[str], at: int) -> None:
        joiner = piece["joiner"]
        self._require_operand(f"{joiner} needs something before it.", at)
        self.output.append(joiner)
        self.waiting = joiner, at
        self.chained += joiner not in ("AND", "OR")

    def _field(self, piece: re.Match[str], at: int) -> None:
        name, rest = piece["field"][:-1].casefold(), self.query[piece.end() : piece.end() + 1]
        if self.field:
            raise self._fault("A value with a colon in it needs quotes around it.", at)
        if name in self.fields:
            self.field, self.waiting = name, (piece["field"], at)
        elif not rest.strip():  # as in "Re: launch"
            self._operand(f'"{name}"')
        else:
            close = difflib.get_close_matches(name, self.fields, 1)
            hint = (
                f"Did you mean {close[0]}:?" if close else f"The fields are {', '.join(sorted(self.fields))}."
            )
            raise self._fault(f"There is no field {name!r}. {hint} To find it as text, put it in quotes.", at)

    def _quote(self, piece: re.Match[str], at: int) -> None:
        raise self._fault('This quote is never closed. Add a " or take it out.', at)

    def _phrase(self, piece: re.Match[str], at: int) -> None:
        slop = re.search(r'"~([0-9]+)[^"]*$', piece["phrase"])
        if slop and not 0 < int(slop[1][:9]) <= WIDEST_SLOP:
            raise self._fault(f"The distance after ~ must be from 1 to {WIDEST_SLOP}.", at + slop.start(1))
        self._operand(piece["phrase"])

    def _range(self, piece: re.Match[str], at: int) -> None:
        if self._in_text:
            raise self._fault("A range needs a metadata field before it, as in date:[2020 TO 2022].", at)
        low, high = (self._bound(piece[end] or "", piece.start(end)) for end in ("low", "high"))
        self._operand(f"{piece['range'][0]}{f'{low} TO {high}'.strip()}{piece['range'][-1]}")

    def _word(self, piece: re.Match[str], at: int) -> None:
        boosted = _BOOSTED.fullmatch(piece["word"])
        word, boost = boosted.groups("") if boosted else (piece["word"], "")
        if not self._in_text and (comparison := _COMPARISON.fullmatch(word)):
            self._operand(_COMPARED[comparison[1]].format(self._bound(comparison[2], at)))
        elif not self._in_text and word[0] in "[{":
            raise self._fault("Write a range as [2020 TO 2022], and close it.", at)
        elif "*" in word or "?" in word:
            # What Whoosh would take for syntax only separates words anyway.
            self._operand(re.sub(r"[\[\]{}:^]", "/", word if patterns(word) else "*") + boost)
        else:
            self._operand(f'"{word}"{boost}')

    def _bound(self, text: str, at: int) -> str:
        try:
            return range_bound(text)
        except ValueError as error:
            raise self._fault(str(error), at) from None
