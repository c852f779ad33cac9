"""Read a query in Whoosh's language, and in the forms that people bring from other search tools.

The tokens are read here, because Whoosh's parser passes open quotes and stray operators silently, searches
*for* `-word`, and raises on `NOT NOT`.
"""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from docman.errors import QueryError
from docman.search import operands
from docman.search.fields import TEXT_FIELDS
from docman.search.precedence import arranged
from docman.search.tree import ANY_FIELD, And, Boost, Near, Node, Not, Or, Question, Range, Text

LONGEST_QUERY = 10_000
DEEPEST_NESTING = 40
WIDEST_SLOP = 100
_DEFAULT_DISTANCE = 10  # of a NEAR without a number
_HIGHEST_BOOST = 1e6  # keeps scores within float32

_PLAIN_CHARACTERS = str.maketrans(dict.fromkeys("“”„", '"') | dict.fromkeys("\t\n\r\u00a0\u3000", " "))
_BOOST = r"(?:\^[0-9]+(?:\.[0-9]+)?)?"
_TOKEN = re.compile(
    rf"""\s*(?:
      (?P<open>\() | (?P<close>\){_BOOST})
    | (?P<negation>NOT(?=[\s("]|$) | -(?=[^\s)-]) | !(?=[\w("]))
    | (?P<operator>(?:ANDNOT|ANDMAYBE|AND|OR)(?=[\s()"]|$))
    | (?P<near>(?:(?i:(?:near|w|n|pre|adj)/|near|adj)[0-9]+ | (?i:around)\([0-9]+\) | NEAR | (?i:w/[sp]))(?=[\s("]))
    | (?P<iban>[A-Za-z]{{2}}[0-9]{{2}}\ [A-Za-z0-9]{{4}}(?:\ (?=[A-Z]*[0-9])[A-Z0-9]{{4}}){{1,6}}
        (?:\ (?=[A-Z]*[0-9])[A-Z0-9]{{1,4}})(?=[\s)]|$))
    | (?P<field>[^\W\d]\w*:(?!//))
    | (?P<phrase>"(?P<quoted>[^"]*)"(?:~(?P<slop>[0-9]+))?{_BOOST}) | (?P<quote>")
    | (?P<range>[\[{{]\s*(?:(?P<low>[^\s\]}}]+)\s+)??(?i:TO)(?:\s+(?P<high>[^\s\]}}]+))?\s*[\]}}])
    | (?P<word>[^\s()"]+)
    )""",
    re.VERBOSE,
)
_BOOSTED = re.compile(r"(.+?)(?:\^([0-9]+(?:\.[0-9]+)?))?", re.DOTALL)
_OPERAND_FOLLOWS = re.compile(r"\s*(?!(?:ANDNOT|ANDMAYBE|AND|OR)\b)[^\s)]")
# Reading these as operators finds all that reading them as words would.
_LOOSE_OPERATORS = {"or": "OR", "|": "OR", "||": "OR", "and": "AND"}
_ORDINARY_WORDS = {"before", "after", "since", "content", "body", "abstract", "file", "path"}
# These stay words, since a pasted title may hold them.
_HINTS = {
    "not": "“not” was searched for as a word. To leave something out, write NOT or -word.",
    "near": "“near” was searched for as a word. For words close together, write NEAR/5.",
}


class Parsed(NamedTuple):
    tree: Node
    hints: tuple[str, ...]  # on what may have been meant otherwise


def parse(query: str, fields: Mapping[str, str]) -> Parsed:
    """`fields` maps each lower-case name that may stand before a colon to the field that it means."""
    if len(query) > LONGEST_QUERY:
        raise QueryError(
            f"A query may have {LONGEST_QUERY:,} characters. Find similar takes longer texts.", "", 0
        )
    return _Parser(query, fields).parse()


@dataclass
class _Group:
    """The whole query, or what has been read inside one pair of brackets."""

    start: int
    scope: str  # the field that applies inside
    items: list[Node | str] = field(default_factory=list)  # operands, and the names of operators
    # What stands before the next operand:
    pending: tuple[str, int] | None = None  # the last token that needs it, and its position
    next_field: str = ""
    negated: bool = False
    near: tuple[int, bool, int] | None = None  # distance, whether ordered, and position


class _Parser:
    """Reads the query token by token. Each outer group of `_TOKEN` has a method of that name."""

    def __init__(self, query: str, fields: Mapping[str, str]) -> None:
        self.query, self.fields = query.translate(_PLAIN_CHARACTERS), fields
        self.groups = [_Group(0, ANY_FIELD)]
        self.nesting_operators = 0  # ANDNOT, ANDMAYBE and NEAR nest the tree as brackets do
        self.hints: dict[str, None] = {}

    def parse(self) -> Parsed:
        for token in _TOKEN.finditer(self.query):
            kind = token.lastgroup or ""
            at = token.start(kind)
            try:
                getattr(self, f"_{kind}")(token, at)
            except QueryError:
                raise
            except ValueError as error:
                raise self._error(str(error), token.start("low") if token["low"] else at) from None
            if len(self.groups) - 1 + self.nesting_operators > DEEPEST_NESTING:
                raise self._error(f"The query is nested over {DEEPEST_NESTING} deep. Simplify it.", at)
        if len(self.groups) > 1:
            raise self._error("This bracket is never closed. Add a ) or take it out.", self._group.start)
        self._require_operand("The query is empty. Type some words, or * for every document.", 0)
        tree = arranged(self._group.items)
        if self.query.rstrip().endswith(("?", "？", "؟")) and (words := _plain_words(tree)):
            return Parsed(Question(words), ())
        return Parsed(tree, tuple(self.hints))

    @property
    def _group(self) -> _Group:
        return self.groups[-1]

    @property
    def _current_field(self) -> str:
        return self._group.next_field or self._group.scope

    @property
    def _in_text_field(self) -> bool:
        return self._current_field in (ANY_FIELD, *TEXT_FIELDS)

    def _between_operands(self, token: re.Match[str]) -> bool:
        follows_operand = self._group.items and not self._group.pending
        return bool(follows_operand and _OPERAND_FOLLOWS.match(self.query, token.end()))

    def _error(self, problem: str, at: int) -> QueryError:
        return QueryError(problem, self.query, at)

    def _require_operand(self, problem: str, at: int) -> None:
        if pending := self._group.pending:
            raise self._error(f"{pending[0]} needs something after it.", pending[1])
        if not self._group.items:
            raise self._error(problem, at)

    def _add(self, node: Node, boost: str | None = None) -> None:
        group = self._group
        if group.negated:
            node = Not(node)
        if group.near:
            distance, ordered, at = group.near
            left = group.items.pop()
            if isinstance(left, str) or not (_has_places(left) and _has_places(node)):
                raise self._error("NEAR joins words, phrases, or brackets of them with OR between.", at)
            node = Near((left, node), distance, ordered)
        group.items.append(Boost(node, min(float(boost), _HIGHEST_BOOST)) if boost else node)
        group.pending, group.next_field, group.negated, group.near = None, "", False, None

    def _add_operator(self, name: str, at: int) -> None:
        self._require_operand(f"{name} needs something before it.", at)
        self._group.items.append(name)
        self._group.pending = name, at
        self.nesting_operators += name not in ("AND", "OR")

    def _add_phrase(self, text: str, slop: int = 1, boost: str | None = None) -> None:
        name = self._current_field
        if self._in_text_field:
            self._add(operands.phrase(name, text, slop), boost)
        else:
            self._add(operands.value(name, text, f'{name}:"{text}"', quoted=True), boost)

    def _open(self, token: re.Match[str], at: int) -> None:
        self.groups.append(_Group(at, self._current_field))

    def _close(self, token: re.Match[str], at: int) -> None:
        if len(self.groups) == 1:
            raise self._error("This bracket closes nothing. Add a ( or take it out.", at)
        self._require_operand("These brackets are empty.", self._group.start)
        self._add(arranged(self.groups.pop().items), token["close"].partition("^")[2])

    def _negation(self, token: re.Match[str], at: int) -> None:
        group, name = self._group, self._group.next_field
        if name and token["negation"] == "-":
            raise self._error(f'Write -{name}:value to leave out, or {name}:"-value" to find.', at)
        group.negated, group.pending = not group.negated, (token["negation"], at)

    def _operator(self, token: re.Match[str], at: int) -> None:
        self._add_operator(token["operator"], at)

    def _near(self, token: re.Match[str], at: int) -> None:
        typed = token["near"]
        if not self._between_operands(token):
            self._add_phrase(typed)
            return
        if typed.lower() in ("w/s", "w/p"):
            raise self._error("Distances are counted in words, not sentences or paragraphs. Try NEAR/15.", at)
        distance = int(re.sub(r"\D", "", typed)[:9] or _DEFAULT_DISTANCE)
        if not 0 < distance <= WIDEST_SLOP:
            raise self._error(f"The distance must be from 1 to {WIDEST_SLOP}.", at)
        self._group.near = distance, typed.lower().startswith("pre"), at
        self._group.pending = typed, at
        self.nesting_operators += 1

    def _iban(self, token: re.Match[str], at: int) -> None:
        self._add_phrase(token["iban"])

    def _field(self, token: re.Match[str], at: int) -> None:
        name = token["field"][:-1].casefold()
        if self._group.next_field:
            raise self._error("A value with a colon in it needs quotes around it.", at)
        # In "Re: launch" or "Before: a study", the colon is punctuation.
        space_follows = not self.query[token.end() : token.end() + 1].strip()
        if name in self.fields and not (space_follows and name in _ORDINARY_WORDS):
            self._group.next_field, self._group.pending = self.fields[name], (token["field"], at)
        elif space_follows:
            self._add_phrase(name)
        else:
            close = difflib.get_close_matches(name, self.fields, 1)
            known = ", ".join(sorted(set(self.fields.values())))
            hint = f"Did you mean {close[0]}:?" if close else f"The fields are {known}."
            raise self._error(f"There is no field {name!r}. {hint} To find it as text, put it in quotes.", at)

    def _quote(self, token: re.Match[str], at: int) -> None:
        raise self._error('This quote is never closed. Add a " or take it out.', at)

    def _phrase(self, token: re.Match[str], at: int) -> None:
        slop = int((token["slop"] or "1")[:9])
        if not 0 < slop <= WIDEST_SLOP:
            raise self._error(f"The distance after ~ must be from 1 to {WIDEST_SLOP}.", token.start("slop"))
        after_quotes = self.query[token.end("quoted") : token.end()]
        self._add_phrase(token["quoted"], slop, after_quotes.partition("^")[2])

    def _range(self, token: re.Match[str], at: int) -> None:
        if self._in_text_field:
            raise self._error("A range needs a metadata field before it, as in date:[2020 TO 2022].", at)
        name, typed = self._current_field, token["range"]
        ends = Range(token["low"] or "", token["high"] or "", typed[0] == "{", typed[-1] == "}")
        self._add(operands.between(name, ends, f"{name}:{typed}"))

    def _word(self, token: re.Match[str], at: int) -> None:
        boosted = _BOOSTED.fullmatch(token["word"])
        word, boost = boosted.groups() if boosted else (token["word"], None)
        operator = _LOOSE_OPERATORS.get(word.lower())
        if operator and self._between_operands(token):
            self._add_operator(operator, at)
            return
        if word in _HINTS and self._group.items:
            self.hints[_HINTS[word]] = None
        name = self._current_field
        if self._in_text_field:
            self._add(operands.word(name, word), boost)
        else:
            self._add(operands.value(name, word, f"{name}:{word}", quoted=False), boost)


def _has_places(node: Node) -> bool:
    """Whether a node matches at places in a text, so that distances to it can be measured."""
    if isinstance(node, Or):
        return all(map(_has_places, node.children))
    return isinstance(node, Near) or (isinstance(node, Text) and bool(node.terms))


def _plain_words(tree: Node) -> tuple[Text, ...]:
    """The children of a query that is three or more words side by side; otherwise nothing."""
    children = tree.children if isinstance(tree, And) else ()
    words = tuple(child for child in children if isinstance(child, Text))
    return words if len(words) == len(children) >= 3 else ()
