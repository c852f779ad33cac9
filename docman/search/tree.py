"""A parsed query."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

ANY_FIELD = ""


@dataclass(frozen=True)
class Text:
    """A word, or words in order. Each term is folded, and may hold the wildcards `*` and `?`."""

    field: str  # "title", "text" or ANY_FIELD
    terms: tuple[str, ...]
    quoted: bool = False
    hyphenated: bool = False
    slop: int = 1  # how many places after a term the next may stand
    edits: int = 0  # how many letters of a single term may differ
    # Names such as "c++", whose signs the index lacks and the document must have.
    signed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Range:
    """An end that is empty is open."""

    low: str = ""
    high: str = ""
    exclude_low: bool = False
    exclude_high: bool = False


@dataclass(frozen=True)
class Filter:
    """A condition on anything but the words. It narrows the result and leaves the ranking alone."""

    field: str
    value: str | Range
    typed: str  # as a query of its own
    is_pattern: bool = False


@dataclass(frozen=True)
class Everything:
    pass


@dataclass(frozen=True)
class Not:
    child: "Node"


@dataclass(frozen=True)
class Boost:
    child: "Node"
    factor: float


@dataclass(frozen=True)
class And:
    children: tuple["Node", ...]


@dataclass(frozen=True)
class Or:
    children: tuple["Node", ...]


@dataclass(frozen=True)
class AndMaybe:
    """The first child must match. The others only add to the score."""

    children: tuple["Node", ...]


@dataclass(frozen=True)
class Question:
    """Plain words that end in a question mark. Its function words need not match."""

    children: tuple[Text, ...]


@dataclass(frozen=True)
class Near:
    """Two children, each a `Text`, a `Near` or an `Or` of them, at most `distance` places apart."""

    children: tuple["Node", "Node"]
    distance: int
    ordered: bool


Node: TypeAlias = Text | Filter | Everything | Not | Boost | And | Or | AndMaybe | Question | Near


def leaves(node: Node) -> Iterator[Text | Filter | Everything]:
    if isinstance(node, Text | Filter | Everything):
        yield node
    elif isinstance(node, Not | Boost):
        yield from leaves(node.child)
    else:
        for child in node.children:
            yield from leaves(child)


def filter_part(node: Node) -> str:
    """The filters that every hit must pass, as a query. Empty if there are none."""
    if all(isinstance(leaf, Filter) for leaf in leaves(node)):
        return _spelled(node)
    if isinstance(node, And):
        return " ".join(filter(None, map(filter_part, node.children)))
    if isinstance(node, AndMaybe):
        return filter_part(node.children[0])
    return filter_part(node.child) if isinstance(node, Boost) else ""


def _spelled(node: Node) -> str:
    match node:
        case Filter():
            return node.typed
        case Not(child):
            return f"-{_spelled(child)}"
        case Boost(child) | AndMaybe((child, *_)):
            return _spelled(child)
        case And(children) | Or(children):
            return f"({(' OR ' if isinstance(node, Or) else ' ').join(map(_spelled, children))})"
    raise TypeError(f"{node} is no filter")
