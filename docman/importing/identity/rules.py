"""The rules that pair old versions of documents with new ones. Files, programs and dumps all use these.

A *place* is where documents lie together: a file, a sheet, an archive member or a program's source.
A document's *position* in its place is its id or its title there or, for a whole file, the place itself.
In order, a new version is

1. the same document as one in its place with the same lasting id, or the same content;
2. the same as one that it is surely an edit of;
3. the same as one that has left another place, with the same content;
4. in doubt, if it has taken another's position or resembles it.

A doubt never moves a label: the caller keeps both documents and asks.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from docman.importing.identity import edits
from docman.importing.identity.edits import Boilerplate, Hashes, Wording
from docman.text.content import contexts_differ

# An id such as 17 or row-17 may be no more than the number of a row.
_ROW_NUMBER = re.compile(r"\D*\d{1,7}")
_MIN_RESEMBLANCE = 0.5


class Verdict(Enum):
    SAME = auto()
    REPLACED = auto()  # another text in the same position
    RESEMBLES = auto()


class Version(NamedTuple):
    """A document as it was, or as it is now."""

    number: int  # the caller's name for it, unique on its side
    place: Hashable
    mark: str | None  # its id in its place; empty if it has none, and None if it is the whole place
    content_hash: str
    lasting_id: str = ""  # an id that is never given to another: a program's, a DOI or a Message-ID
    title: str = ""  # or a hash of it
    wording: Wording | None = None  # None if the text is not at hand, as in a dump
    gone: bool = False  # it had left its place before now
    sketch: bytes | None = None  # all that is kept of the text of a document that a person removed


class Pair(NamedTuple):
    old: Version
    new: Version
    verdict: Verdict


@dataclass
class Place:
    """What is known of a place beyond the versions that are being paired."""

    titles: Counter[str] = field(default_factory=Counter)  # of all that it held
    kept_marks: int = 0  # the paired documents that kept their id
    is_renumbered: bool = False  # a paired document has changed its id, so ids mean nothing here
    is_unchanged: bool = False  # its file is the same, and only read differently
    origins: set[Hashable] = field(default_factory=set)  # places that its documents may have come from
    neighbours: Callable[[], Mapping[str, Wording]] = dict  # a sample of what it held, by content hash

    @cached_property
    def boilerplate(self) -> Boilerplate:
        return Boilerplate(self.neighbours())

    @property
    def keeps_its_numbering(self) -> bool:
        """Otherwise this may be another table, saved under the old name and numbered from 1 again."""
        return not self.is_renumbered and 2 * self.kept_marks >= self.titles.total()


Key = Callable[[Version], Hashable]


class Pairing:
    """Pairs each version at most once. `old` and `new` hold the versions that are still unpaired."""

    def __init__(
        self,
        old: Iterable[Version],
        new: Iterable[Version],
        places: defaultdict[Hashable, Place] | None = None,
    ) -> None:
        """Among exact copies, the versions that come first are paired first."""
        self.old = {version.number: version for version in old}
        self.new = {version.number: version for version in new}
        self.places = defaultdict(Place) if places is None else places
        self.pairs: list[Pair] = []

    def by_all_rules(self) -> list[Pair]:
        self.by_lasting_id()
        self.by_content_in_place()
        if not (self.old and self.new):
            return self.pairs
        # Edits come before moves, so that a backup copy does not take the labels from its edited original.
        self._by_edits()
        self.by_content_anywhere()
        self._doubts()
        return self.pairs

    def by_lasting_id(self) -> None:
        self._accept(self._alone_with(lambda one: one.lasting_id and (one.place, one.lasting_id)))

    def by_content_in_place(self) -> None:
        self._accept(self._in_order_with(lambda one: (one.content_hash, one.place, one.mark)))
        self._accept(self._in_order_with(lambda one: (one.content_hash, one.place)))

    def by_content_anywhere(self) -> None:
        """Only for old versions that are known to have left their place."""
        self._accept(self._in_order_with(lambda one: (one.content_hash, one.mark)))
        self._accept(self._in_order_with(lambda one: one.content_hash))

    def _by_edits(self) -> None:
        old_places = {one.content_hash: one.place for one in self.old.values()}
        changed = {number for number, one in self.new.items() if one.content_hash not in old_places}
        for one in self.new.values():
            if one.number not in changed:  # it has moved, so its edited neighbours may have too
                self.places[one.place].origins.add(old_places[one.content_hash])
        self._accept(pair for pair in self._reread() if pair[1].number in changed)
        self._accept(
            (old, new)
            for old, new in self._in_same_position()
            if new.number in changed and self._is_edit(old, new, same_position=True)
        )
        sure = [
            (old, new)
            for old, new in self._alike([self.new[number] for number in sorted(changed & self.new.keys())])
            if not self._marks_differ(old, new) and self._is_edit(old, new, same_position=False)
        ]
        self._accept(_without_rivals(sure))

    def _doubts(self) -> None:
        self._accept(
            (pair for pair in self._in_same_position() if self._is_replaced(*pair)), Verdict.REPLACED
        )
        scored = [(self._overlap(old, new), old, new) for old, new in self._alike(list(self.new.values()))]
        scored.sort(key=lambda entry: -entry[0])
        resembling = (
            (old, new)
            for overlap, old, new in scored
            if overlap >= _MIN_RESEMBLANCE and not self._are_distinct_rows(old, new)
        )
        self._accept(resembling, Verdict.RESEMBLES)
        self._accept(
            (pair for pair in self._like_removed() if not self._marks_differ(*pair)), Verdict.RESEMBLES
        )

    def _accept(self, candidates: Iterable[tuple[Version, Version]], verdict: Verdict = Verdict.SAME) -> None:
        for old, new in list(candidates):
            if old.number in self.old and new.number in self.new:
                del self.old[old.number], self.new[new.number]
                self.pairs.append(Pair(old, new, verdict))
                if verdict is Verdict.SAME and old.mark and new.mark:
                    place = self.places[new.place]
                    place.kept_marks += old.mark == new.mark
                    place.is_renumbered |= old.mark != new.mark

    def _sharing(self, key: Key) -> list[tuple[list[Version], list[Version]]]:
        """The unpaired old and new versions that have the same key. An empty key matches nothing."""
        groups: dict[Hashable, tuple[list[Version], list[Version]]] = {}
        for old in self.old.values() if self.new else ():
            if value := key(old):
                groups.setdefault(value, ([], []))[0].append(old)
        for new in self.new.values() if groups else ():
            if group := groups.get(key(new)):
                group[1].append(new)
        return list(groups.values())

    def _in_order_with(self, key: Key) -> list[tuple[Version, Version]]:
        return [pair for olds, news in self._sharing(key) for pair in zip(olds, news, strict=False)]

    def _alone_with(self, key: Key) -> list[tuple[Version, Version]]:
        """The pairs that share a key with no third version, other than one that was gone already."""
        pairs = []
        for olds, news in self._sharing(key):
            latest = [old for old in olds if not old.gone] or olds
            if len(latest) == len(news) == 1:
                pairs.append((latest[0], news[0]))
        return pairs

    def _reread(self) -> list[tuple[Version, Version]]:
        """In a file that has not changed, the texts differ only because a reader or a setting has."""
        groups = self._sharing(
            lambda one: self.places[one.place].is_unchanged and not one.gone and (one.place, one.mark)
        )
        return [
            pair for olds, news in groups if len(olds) == len(news) for pair in zip(olds, news, strict=True)
        ]

    def _in_same_position(self) -> list[tuple[Version, Version]]:
        def mark(one: Version) -> Hashable:
            counts = one.mark is None or (one.mark and not self.places[one.place].is_renumbered)
            return counts and (one.place, one.mark)

        def title(one: Version) -> Hashable:
            is_unique = one.title and self.places[one.place].titles[one.title] == 1
            return is_unique and one.mark is not None and (one.place, one.title)

        by_title = [pair for pair in self._alone_with(title) if not self._marks_differ(*pair)]
        return [*self._alone_with(mark), *by_title]

    def _alike(self, new: Sequence[Version]) -> list[tuple[Version, Version]]:
        """Pairs with rare wording in common, whose old version is from the new one's place or its origins."""
        old_by_place, new_by_place = _with_wording_by_place(self.old.values()), _with_wording_by_place(new)
        pairs = []
        for place, news in new_by_place.items():
            if olds := self._may_have_come_to(place, old_by_place):
                found = edits.candidates(_wordings(olds), _wordings(news))
                pairs += [(olds[old], news[new]) for old, new in found]
        return pairs

    def _like_removed(self) -> list[tuple[Version, Version]]:
        """Pairs whose old version was removed, and has only now left the new one's place or its origins.

        A sketch cannot tell an edit from the next bill of the same sender, so no others are compared.
        """
        removed = _by_place(one for one in self.old.values() if one.sketch and not one.gone)
        pairs = []
        for place, news in _with_wording_by_place(self.new.values()).items():
            if olds := self._may_have_come_to(place, removed):
                found = edits.sketched_edits([one.sketch for one in olds if one.sketch], _wordings(news))
                pairs += [(olds[old], news[new]) for old, new in found]
        return pairs

    def _may_have_come_to(self, place: Hashable, by_place: Mapping[Hashable, list[Version]]) -> list[Version]:
        sources = {place, *self.places[place].origins}
        olds = [one for source in sources for one in by_place.get(source, ())]
        return sorted(olds, key=lambda one: one.number)

    def _is_edit(self, old: Version, new: Version, *, same_position: bool) -> bool:
        if old.wording is None or new.wording is None or _are_surely_others(old, new):
            return False
        return edits.is_edit(old.wording, new.wording, self._boilerplate(old), same_position=same_position)

    def _overlap(self, old: Version, new: Version) -> float:
        assert old.wording and new.wording
        return edits.overlap(old.wording, new.wording, self._boilerplate(old))

    def _boilerplate(self, old: Version) -> Hashes:
        return self.places[old.place].boilerplate.of(old.content_hash)

    def _is_replaced(self, old: Version, new: Version) -> bool:
        """Whether sharing a position is reason enough to think that two versions may be one document."""
        if old.gone:  # its name or number was free to be used again
            return False
        place = self.places[new.place]
        has_unique_title = bool(old.title) and old.title == new.title and place.titles[old.title] == 1
        has_telling_mark = (
            old.mark is None or not _ROW_NUMBER.fullmatch(old.mark) or place.keeps_its_numbering
        )
        return has_unique_title or has_telling_mark

    def _marks_differ(self, old: Version, new: Version) -> bool:
        return (
            bool(old.mark and new.mark and old.mark != new.mark) and not self.places[new.place].is_renumbered
        )

    def _are_distinct_rows(self, old: Version, new: Version) -> bool:
        """Rows with different ids are in doubt only if they would otherwise be taken for an edit."""
        return self._marks_differ(old, new) and not self._is_edit(old, new, same_position=False)


def _are_surely_others(old: Version, new: Version) -> bool:
    """Whatever their words: two messages between different people, or with different Message-IDs."""
    ids_differ = bool(old.lasting_id and new.lasting_id) and old.lasting_id != new.lasting_id
    return ids_differ or contexts_differ(old.content_hash, new.content_hash)


def _without_rivals(pairs: Sequence[tuple[Version, Version]]) -> list[tuple[Version, Version]]:
    """Drop the pairs in which either version could as well go with another text."""
    old_partners, new_partners = defaultdict(set), defaultdict(set)
    for old, new in pairs:
        old_partners[old.number].add(new.content_hash)
        new_partners[new.number].add(old.content_hash)
    return [
        (old, new)
        for old, new in pairs
        if len(old_partners[old.number]) == len(new_partners[new.number]) == 1
    ]


def _with_wording_by_place(versions: Iterable[Version]) -> dict[Hashable, list[Version]]:
    return _by_place(version for version in versions if version.wording)


def _by_place(versions: Iterable[Version]) -> dict[Hashable, list[Version]]:
    by_place = defaultdict(list)
    for version in versions:
        by_place[version.place].append(version)
    return by_place


def _wordings(versions: Iterable[Version]) -> list[Wording]:
    return [version.wording for version in versions if version.wording]
