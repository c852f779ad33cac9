"""Recognises edited records: which of a file's new records are new versions of ones that it no longer has.

A wrong match would move labels to another document, while a missed one only leaves them with the old
version. So every doubt ends in no match.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from docman.text import words

# An id such as 17 or row-17 may be no more than a place in the table.
_COUNTER = re.compile(r"\D*\d{1,7}")
_LEAST_OVERLAP = 0.6
_OVERLAP_OF_STRANGERS = 0.25
# Words in more records than this do not point to any of them.
_MAX_DOCUMENT_FREQUENCY = 20
_CANDIDATES = 3


@dataclass(frozen=True)
class Version:
    key: str
    title: str
    text: str

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words(f"{self.title} {self.text}"))

    @property
    def has_lasting_key(self) -> bool:
        return bool(self.key) and not _COUNTER.fullmatch(self.key)


@dataclass
class KeyEvidence:
    """What the records that are already matched show about a file's own ids."""

    kept_keys: int = 0
    renumbered: bool = False

    def note(self, old_key: str, new_key: str) -> None:
        if old_key and new_key:
            self.kept_keys += old_key == new_key
            self.renumbered |= old_key != new_key


def resemblance(old: Version, new: Version) -> float:
    """The share of words in common, or 0 if that is low or if each has figures of its own, as invoices do."""
    if all(any(word[0].isdigit() for word in own) for own in (old.words - new.words, new.words - old.words)):
        return 0
    return overlap if (overlap := _overlap(old, new)) >= _LEAST_OVERLAP else 0


def is_rewritten(old: Version, new: Version) -> bool:
    return _overlap(old, new) < _OVERLAP_OF_STRANGERS


def _overlap(old: Version, new: Version) -> float:
    return len(old.words & new.words) / max(len(old.words | new.words), 1)


def pair_edits(
    old: Sequence[Version], new: Sequence[Version], evidence: KeyEvidence, old_titles: Iterable[str]
) -> dict[int, int]:
    """The place in `old` for each place in `new` that is an edit. `old_titles` are of all the file had."""
    pairs: dict[int, int] = {}
    free_old, free_new = dict(enumerate(old)), dict(enumerate(new))
    title_counts = Counter(old_titles)

    def accept(candidates: Iterable[tuple[int, int]]) -> None:
        for old_at, new_at in list(candidates):
            if old_at in free_old and new_at in free_new:
                pairs[new_at] = old_at
                evidence.note(free_old.pop(old_at).key, free_new.pop(new_at).key)

    def alike(mark: Callable[[Version], object]) -> list[tuple[int, int]]:
        before, after = _unique(free_old, mark), _unique(free_new, mark)
        return [(before[value], new_at) for value, new_at in after.items() if value in before]

    def keys_differ(old_at: int, new_at: int) -> bool:
        return not evidence.renumbered and bool(
            old[old_at].key and new[new_at].key and old[old_at].key != new[new_at].key
        )

    if not evidence.renumbered:
        accept(alike(lambda version: version.has_lasting_key and version.key))
    by_title = alike(lambda version: title_counts[version.title] == 1 and version.title)
    accept(pair for pair in by_title if not keys_differ(*pair))
    accept(
        (old_at, new_at)
        for old_at, new_at in _by_words(free_old, free_new)
        if not (
            keys_differ(old_at, new_at)
            and (old[old_at].has_lasting_key or _numbering_holds(evidence, title_counts.total()))
        )
    )
    if evidence.renumbered:
        accept(by_title)
    elif _numbering_holds(evidence, title_counts.total()):
        accept(alike(lambda version: version.key))
    return pairs


def _numbering_holds(evidence: KeyEvidence, records: int) -> bool:
    """Otherwise this may be another table altogether, saved under the old name and numbered from 1 again."""
    return 2 * evidence.kept_keys >= records


def _unique(versions: dict[int, Version], mark: Callable[[Version], object]) -> dict[object, int]:
    marks = {place: mark(version) for place, version in versions.items()}
    counts = Counter(marks.values())
    return {value: place for place, value in marks.items() if value and counts[value] == 1}


def _by_words(old: dict[int, Version], new: dict[int, Version]) -> list[tuple[int, int]]:
    """Pairs that resemble each other, the closest first. Rare words find them in linear time."""
    if not old or not new:
        return []
    postings = defaultdict(list)
    for old_at, version in old.items():
        for word in version.words:
            postings[word].append(old_at)
    scored = []
    for new_at, version in new.items():
        shared = Counter(
            old_at
            for word in version.words
            if len(places := postings.get(word, ())) <= _MAX_DOCUMENT_FREQUENCY
            for old_at in places
        )
        for old_at in sorted(shared, key=lambda old_at: (-shared[old_at], old_at))[:_CANDIDATES]:
            if score := resemblance(old[old_at], version):
                scored.append((-score, old[old_at].key != version.key, old_at, new_at))
    return [(old_at, new_at) for *_, old_at, new_at in sorted(scored)]
