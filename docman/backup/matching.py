"""Find a dump's documents in a collection, by source, own id and content hash. Ids play no part.

A document that could be either of two is left out: a missing label is reported, and a wrong one would not be.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from docman.store.dump.records import Document

_MOST_MOVES = 20  # folders that are followed to a new place
_SEPARATOR = re.compile(r"[/\\]")

Key = Callable[[Document], Hashable]
Steps = tuple[str, ...]


def match(
    dumped: Sequence[Document], here: Sequence[Document], whole_files: Mapping[int, bool]
) -> dict[int, int]:
    """The number in `here` of each dumped document that is there.

    `whole_files` has the documents here that came from files: true for one that is all of its file.
    """
    moved = _moved_sources(dumped, here)
    pairing = _Pairing([one._replace(source=moved.get(one.source, one.source)) for one in dumped], here)
    # Removed documents wait, so that an exact copy that is still in use goes first.
    pairing.pair(lambda one: (one.source, one.own_id, one.content_hash, one.slot is None), in_order=True)
    pairing.pair(lambda one: (one.source, one.own_id, one.content_hash), in_order=True)
    steady = Counter(old.source for old, _ in pairing.pairs)
    renumbered = pairing.pair(lambda one: (one.source, one.content_hash), in_order=True)
    shifted = {old.source for old, _ in renumbered}
    changed = Counter(old.source for old in pairing.old.values() if old.slot is not None)
    wanted_elsewhere = {old.content_hash for old in pairing.old.values()}

    def is_edit(old: Document, new: Document) -> bool:
        if new.content_hash in wanted_elsewhere:
            return False
        if whole_files.get(new.number):
            return True
        if old.own_id is None or old.source in shifted:
            return False
        same_title = old.title_hash is not None and old.title_hash == new.title_hash
        # A table may number its rows anew; a program's ids last, if most of its documents bear that out.
        return same_title or (new.number not in whole_files and steady[old.source] > changed[old.source])

    # Edits come before moves, so that a copy of the old version does not take the labels.
    pairing.pair(lambda one: (one.source, one.own_id), is_same=is_edit)
    pairing.pair(lambda one: (one.own_id, one.content_hash))
    pairing.pair(lambda one: one.content_hash)
    return {old.number: new.number for old, new in pairing.pairs}


class _Pairing:
    def __init__(self, old: Iterable[Document], new: Iterable[Document]) -> None:
        self.old, self.new = ({one.number: one for one in side} for side in (old, new))
        self.pairs: list[tuple[Document, Document]] = []

    def pair(
        self,
        key: Key,
        *,
        in_order: bool = False,
        is_same: Callable[[Document, Document], bool] = lambda old, new: True,
    ) -> list[tuple[Document, Document]]:
        """Pair the documents left that are alone with their key, or `in_order`, all that share one."""
        found = [
            (old, new)
            for olds, news in _sharing(self.old.values(), self.new.values(), key)
            if in_order or len(olds) == len(news) == 1
            for old, new in zip(olds, news, strict=False)
            if is_same(old, new)
        ]
        for old, new in found:
            del self.old[old.number], self.new[new.number]
        self.pairs += found
        return found


def _sharing(
    old: Iterable[Document], new: Iterable[Document], key: Key
) -> Iterable[tuple[list[Document], list[Document]]]:
    by_key: defaultdict[Hashable, tuple[list[Document], list[Document]]] = defaultdict(lambda: ([], []))
    for side, documents in enumerate((old, new)):
        for one in documents:
            by_key[key(one)][side].append(one)
    return by_key.values()


def _moved_sources(dumped: Sequence[Document], here: Sequence[Document]) -> dict[str, str]:
    """Where sources now are that have moved with their folder, as their unchanged neighbours show."""
    old_sources, new_sources = {one.source for one in dumped}, {one.source for one in here}
    gone = old_sources - new_sources
    arrived = {_steps(source): source for source in new_sources - old_sources}
    witnesses = _sharing(
        (one for one in dumped if one.source in gone),
        (one for one in here if one.source not in old_sources),
        lambda one: one.content_hash,
    )
    pairs = Counter(
        (olds[0].source, news[0].source) for olds, news in witnesses if len(olds) == len(news) == 1
    )
    moves = Counter(_differing_starts(_steps(old), _steps(new)) for old, new in pairs)
    moved: dict[str, str] = {}
    for before, after in (move for move, _ in moves.most_common(_MOST_MOVES)):
        for source in gone - moved.keys():
            steps = _steps(source)
            if steps[: len(before)] == before and (found := arrived.pop(after + steps[len(before) :], None)):
                moved[source] = found
    return moved


def _steps(source: str) -> Steps:
    return tuple(_SEPARATOR.split(source))


def _differing_starts(old: Steps, new: Steps) -> tuple[Steps, Steps]:
    while old and new and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    return old, new
