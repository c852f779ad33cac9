"""Find a dump's documents in a collection, by source, own id and content hash. Ids play no part.

A document that could be either of two is left out: a missing label is reported, and a wrong one would not be.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from docman.store.dump.records import Document

_MOST_MOVES = 20  # how many moved folders are looked for
_SEPARATOR = re.compile(r"[/\\]")

Key = Callable[[Document], Hashable]
PathParts = tuple[str, ...]


def match(
    dumped: Sequence[Document], here: Sequence[Document], is_whole_file: Mapping[int, bool]
) -> dict[int, int]:
    """The number in `here` of each dumped document that is there.

    The rules run from the surest to the least sure, each on the documents that the earlier ones left over.
    `is_whole_file` has an entry for each document here that came from a file: false for a row or a message.
    """
    moved = _moved_sources(dumped, here)
    relocated = [one._replace(source=moved.get(one.source, one.source)) for one in dumped]
    pairing = _Pairing(relocated, here)

    # Unchanged documents. Present ones pair with present ones first, so that a removed copy takes no label.
    pairing.pair(lambda one: (one.source, one.own_id, one.content_hash, one.slot is None), in_order=True)
    pairing.pair(lambda one: (one.source, one.own_id, one.content_hash), in_order=True)
    unchanged_counts = Counter(old.source for old, _ in pairing.pairs)

    # Rows that have another number in the same table.
    renumbered = pairing.pair(lambda one: (one.source, one.content_hash), in_order=True)
    renumbered_sources = {old.source for old, _ in renumbered}

    changed_counts = Counter(old.source for old in pairing.old.values() if old.slot is not None)
    unmatched_contents = {old.content_hash for old in pairing.old.values()}

    def is_edit(old: Document, new: Document) -> bool:
        if new.content_hash in unmatched_contents:  # it is another dumped document, moved to this place
            return False
        if is_whole_file.get(new.number):
            return True
        if old.own_id is None or old.source in renumbered_sources:
            return False
        if old.title_hash is not None and old.title_hash == new.title_hash:
            return True
        # A table may number its rows anew. A program's ids are trusted if most of its documents are unchanged.
        from_program = new.number not in is_whole_file
        return from_program and unchanged_counts[old.source] > changed_counts[old.source]

    # Edits come before moves, so that a copy of the old version does not take the labels.
    pairing.pair(lambda one: (one.source, one.own_id), is_same=is_edit)

    # Moved or renamed documents.
    pairing.pair(lambda one: (one.own_id, one.content_hash))
    pairing.pair(lambda one: one.content_hash)
    return {old.number: new.number for old, new in pairing.pairs}


class _Pairing:
    """The pairs found so far, and the documents that are still unpaired: `old` in the dump, `new` here."""

    def __init__(self, old: Iterable[Document], new: Iterable[Document]) -> None:
        self.old = {one.number: one for one in old}
        self.new = {one.number: one for one in new}
        self.pairs: list[tuple[Document, Document]] = []

    def pair(
        self,
        key: Key,
        *,
        in_order: bool = False,
        is_same: Callable[[Document, Document], bool] = lambda old, new: True,
    ) -> list[tuple[Document, Document]]:
        """Pair documents that have the same key, and return the new pairs.

        Where several share a key they stay unpaired, or with `in_order` are paired first with first.
        """
        found = [
            (old, new)
            for olds, news in _group_by(self.old.values(), self.new.values(), key)
            if in_order or len(olds) == len(news) == 1
            for old, new in zip(olds, news, strict=False)
            if is_same(old, new)
        ]
        for old, new in found:
            del self.old[old.number], self.new[new.number]
        self.pairs += found
        return found


def _group_by(
    old: Iterable[Document], new: Iterable[Document], key: Key
) -> Iterable[tuple[list[Document], list[Document]]]:
    by_key: defaultdict[Hashable, tuple[list[Document], list[Document]]] = defaultdict(lambda: ([], []))
    for side, documents in enumerate((old, new)):
        for one in documents:
            by_key[key(one)][side].append(one)
    return by_key.values()


def _moved_sources(dumped: Sequence[Document], here: Sequence[Document]) -> dict[str, str]:
    """The new path of each source whose folder has moved. Unchanged files show where a folder went."""
    old_sources = {one.source for one in dumped}
    new_sources = {one.source for one in here}
    gone = old_sources - new_sources
    arrived = {_parts(source): source for source in new_sources - old_sources}

    same_content = _group_by(
        (one for one in dumped if one.source in gone),
        (one for one in here if one.source not in old_sources),
        lambda one: one.content_hash,
    )
    moved_files = Counter(
        (olds[0].source, news[0].source) for olds, news in same_content if len(olds) == len(news) == 1
    )
    moved_folders = Counter(_differing_prefixes(_parts(old), _parts(new)) for old, new in moved_files)

    moved: dict[str, str] = {}
    for (old_folder, new_folder), _ in moved_folders.most_common(_MOST_MOVES):
        for source in gone - moved.keys():
            parts = _parts(source)
            folder, rest = parts[: len(old_folder)], parts[len(old_folder) :]
            if folder == old_folder and new_folder + rest in arrived:
                moved[source] = arrived.pop(new_folder + rest)
    return moved


def _parts(source: str) -> PathParts:
    return tuple(_SEPARATOR.split(source))


def _differing_prefixes(old: PathParts, new: PathParts) -> tuple[PathParts, PathParts]:
    """Both paths without the ending that they share."""
    while old and new and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    return old, new
