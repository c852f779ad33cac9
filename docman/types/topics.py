"""Topics, and the documents that they add to a search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from docman.errors import NotFoundError
from docman.types.documents import Hit


@dataclass(frozen=True)
class Topic:
    """A cluster of documents. `examples` and `ids` start with the most typical.

    `number` is "3" for a topic, "3.2" for one of its subtopics, and "1-4" for a branch of a tree, which
    has two `children`. A topic without `words` holds the documents that have too few to be clustered.
    """

    number: str
    name: str
    size: int
    words: tuple[str, ...]
    examples: tuple[Hit, ...]
    ids: tuple[str, ...]
    children: tuple["Topic", ...] = ()


@dataclass(frozen=True)
class ExpandedHit(Hit):
    """A document that does not match a query, but lies among its hits. `via` is the id of the nearest."""

    via: str
    expanded: bool = field(default=True, init=False)


def numbered_topic(topics: Sequence[Topic], number: str) -> Topic:
    """The topic with a number, among those of one call and their branches."""
    everything = {topic.number: topic for topic in _with_children(topics)}
    if number not in everything:
        leaves = [known for known, topic in everything.items() if not topic.children]
        hint = f"They run from {leaves[0]} to {leaves[-1]}." if leaves else "There is nothing to cluster."
        raise NotFoundError(f"There is no topic {number!r}. {hint}")
    return everything[number]


def _with_children(topics: Sequence[Topic]) -> Iterator[Topic]:
    for topic in topics:
        yield topic
        yield from _with_children(topic.children)
