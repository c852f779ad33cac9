"""Arrange a run of operands and operators into a tree, by the rules of Whoosh's parser."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from docman.search.tree import And, AndMaybe, Node, Not, Or


def arranged(items: Sequence[Node | str]) -> Node:
    """`items` are operands, with an operator's name between some of them."""
    operands = tuple(item for item in items if not isinstance(item, str))
    if len(operands) == len(items):
        return operands[0] if len(operands) == 1 else And(operands)
    # Whoosh sees each operand as its place in the list, and so none of the user's text.
    outline = " ".join(item if isinstance(item, str) else str(place) for place, item in enumerate(items))
    return _filled(_parsed(outline), items)


@lru_cache(maxsize=256)  # parsing takes as long as the rest of a search, and few outlines are common
def _parsed(outline: str) -> Any:
    from whoosh.qparser import QueryParser

    return QueryParser("operand", schema=None).parse(outline, normalize=False)


def _filled(parsed: Any, items: Sequence[Any]) -> Node:
    if parsed.is_leaf():
        operand: Node = items[int(parsed.text)]
        return operand
    children = tuple(_filled(child, items) for child in parsed.children())
    match type(parsed).__name__:
        case "Or":
            return Or(children)
        case "AndMaybe":
            return AndMaybe(children)
        case "AndNot":
            return And((children[0], Not(children[1])))
    return children[0] if len(children) == 1 else And(children)
