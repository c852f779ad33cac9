"""Keep a collection's space in `cache/`, in step with its documents."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from docman.space import building, shelf
from docman.space.arrays import Arrays, pack
from docman.space.shelf import Shelved
from docman.space.snapshot import Snapshot
from docman.space.space import Space
from docman.store import Database, blocks, documents, revisions, vocabulary
from docman.store.revisions import Revision
from docman.text import Tokens
from docman.text.encoding import select_documents
from docman.types.documents import Progress

MOST_CHANGE = 0.1  # the share of documents that may come or go before the space is fitted anew


@dataclass(frozen=True)
class _Current:
    snapshot: Snapshot
    shelves: list[Shelved]


class SpaceCache:
    def __init__(self, database: Database, cache: Path, progress: Progress) -> None:
        self._database, self._progress = database, progress
        self._folder, self._pairs_folder = cache / "space", cache / "pairs"
        self._current: _Current | None = None

    def snapshot(self) -> Snapshot:
        """The space of the documents as they are now."""
        with self._database.read() as db:
            revision = revisions.latest(db)
            current = self._current
            if (
                current
                and current.snapshot.revision == revision
                and all(map(Shelved.intact, current.shelves))
            ):
                return current.snapshot
            shelved = shelf.load(self._folder)
            if shelved and shelved.facts["stamp"] == revision.stamp and shelved.facts["complete"]:
                return self._publish(shelved, revision, blocks.retired(db), documents.exact_copies(db))
        return shelf.exclusively(self._folder, self._refresh)

    def forget_removed(self) -> None:
        """Erase what the cache holds of removed documents, without bringing the rest up to date."""

        def forget() -> None:
            with self._database.read() as db:
                revision, retired, shelved = revisions.latest(db), blocks.retired(db), self._load_ancestor()
            if shelved is None or shelved.facts["fitted"] < building.FOLDS_FROM:
                shelf.discard([self._folder, self._pairs_folder])
            else:
                facts = {
                    **shelved.facts,
                    "number": revision.number,
                    "stamp": revision.stamp,
                    "complete": False,
                }
                self._erase(shelf.commit(shelved, facts), retired)

        shelf.exclusively(self._folder, forget)

    def _refresh(self) -> Snapshot:
        with self._database.read() as db:
            revision, retired, shelved = revisions.latest(db), blocks.retired(db), self._load_ancestor()
            copies, layout = documents.exact_copies(db), blocks.layout(db, revision)
            if shelved and not _can_fold(shelved, revision, len(retired)):
                shelved = None
            slots, keys = documents.slots_and_keys(db, shelved.facts["slots"] if shelved else 0)
            words = None if shelved else building.Vocabulary(*vocabulary.everything(db), revision.language)
        facts: dict[str, Any] = {**revision._asdict(), "complete": True}
        if words:
            arrays = self._fit(words, layout, slots)
            facts |= {"fitted": len(slots), "changes_at_fit": revision.slots + len(retired)}
            shelved = shelf.save(self._folder, [arrays, {"slots": slots, "keys": keys}], facts)
            shelf.discard([self._pairs_folder])
        elif shelved:
            if len(slots):
                shelved = self._fold(shelved, layout, slots, keys)
            shelved = shelf.commit(shelved, {**shelved.facts, **facts})
            self._erase(shelved, retired)
        assert shelved is not None
        return self._publish(shelved, revision, retired, copies)

    def _load_ancestor(self) -> Shelved | None:
        """The cached space, if it was derived from this database as it is or once was."""
        if (shelved := shelf.load(self._folder)) is None:
            return None
        with self._database.read() as db:
            stamps = revisions.stamps(db, [shelved.facts["number"]])
        return shelved if shelved.facts["stamp"] in stamps.values() else None

    def _fit(self, words: building.Vocabulary, layout: blocks.Layout, slots: NDArray[np.int64]) -> Arrays:
        steps = count()

        def report() -> None:
            if len(slots) >= building.FOLDS_FROM:
                self._progress("Learning the collection's topics", next(steps), building.STEPS)

        report()
        return building.fit(lambda: self._tokens(layout, slots), words, report)

    def _fold(
        self, shelved: Shelved, layout: blocks.Layout, slots: NDArray[np.int64], keys: NDArray[np.int64]
    ) -> Shelved:
        space = Space(shelved.arrays, dict)
        vectors = (building.fold_vectors(space, tokens) for tokens in self._tokens(layout, slots))
        shelved = shelf.append(shelved, vectors)
        links = building.fold_links(Space(shelved.arrays, dict), len(space))
        return shelf.append(shelved, [links, {"slots": slots, "keys": keys}])

    def _publish(
        self, shelved: Shelved, revision: Revision, retired: NDArray[np.int64], copies: list[list[int]]
    ) -> Snapshot:
        shelves = [shelved]

        def load_pairs() -> Arrays:
            pairs = self._load_pairs(shelved)
            if pairs is None or _rows(pairs) < len(space):
                pairs = shelf.exclusively(self._folder, lambda: self._refresh_pairs(shelved))
            shelves.append(pairs)
            # Another process may have folded in more rows than this snapshot has.
            lengths = pairs.arrays["pairs.lengths"][: len(space)]
            entries = {
                name: pairs.arrays[name][: lengths.sum()] for name in ("pairs.values", "pairs.columns")
            }
            return {**pairs.arrays, **entries, "pairs.lengths": lengths}

        space = Space(shelved.arrays, load_pairs)
        self._current = _Current(Snapshot(space, revision, shelved.generation, retired, copies), shelves)
        return self._current.snapshot

    def _load_pairs(self, space: Shelved) -> Shelved | None:
        pairs = shelf.load(self._pairs_folder)
        return pairs if pairs and pairs.facts["space"] == space.generation else None

    def _refresh_pairs(self, shelved: Shelved) -> Shelved:
        with self._database.read() as db:
            layout = blocks.layout(db, revisions.latest(db))
        slots, fitted = shelved.arrays["slots"], shelved.facts["fitted"]
        if (pairs := self._load_pairs(shelved)) is None:
            task, large = "Learning word pairs", fitted >= building.FOLDS_FROM
            if large:
                self._progress(task, 0, 1)
            features, size = Space(shelved.arrays, dict).features, shelved.facts["tokens"]
            pieces = building.fit_pairs(
                features, lambda: self._tokens(layout, slots[:fitted]), size, spare=large
            )
            pairs = shelf.save(self._pairs_folder, pieces, {"space": shelved.generation})
            if large:
                self._progress(task, 1, 1)
        if len(missing := slots[_rows(pairs) :]):
            space = Space(shelved.arrays, pairs.arrays.copy)
            rows = (pack("pairs", space.embed_pairs(tokens)) for tokens in self._tokens(layout, missing))
            pairs = shelf.commit(shelf.append(pairs, rows), pairs.facts)
        return pairs

    def _tokens(self, layout: blocks.Layout, slots: NDArray[np.int64]) -> Iterator[Tokens]:
        """The documents in these slots, in batches, each read in a transaction of its own."""
        if not len(slots):
            yield np.zeros(0, np.int32)
        for numbers in layout.batches(np.unique(layout.holding(slots))):
            with self._database.read() as db:
                tokens = blocks.read(db, layout.slots[numbers].tolist())
            wanted = np.isin(
                layout.slots_in(numbers), slots[np.searchsorted(slots, layout.slots[numbers[0]]) :]
            )
            yield tokens if wanted.all() else select_documents(tokens, np.flatnonzero(wanted))

    def _erase(self, shelved: Shelved, retired: NDArray[np.int64]) -> None:
        rows = np.flatnonzero(np.isin(shelved.arrays["slots"], retired))
        if not len(rows):
            return
        with_topics = rows[shelved.arrays["topics"][rows].any(axis=1)]
        shelf.zero(shelved, "topics", with_topics, with_topics + 1)
        _erase_rows(shelved, "terms", rows)
        if pairs := self._load_pairs(shelved):
            _erase_rows(pairs, "pairs", rows[rows < _rows(pairs)])
        else:
            shelf.discard([self._pairs_folder])


def _rows(pairs: Shelved) -> int:
    return len(pairs.arrays["pairs.lengths"])


def _can_fold(shelved: Shelved, revision: Revision, retired: int) -> bool:
    facts = shelved.facts
    changes = revision.slots + retired - facts["changes_at_fit"]
    allowed = MOST_CHANGE * facts["fitted"] if facts["fitted"] >= building.FOLDS_FROM else 0
    return bool(facts["language"] == revision.language and changes <= allowed)


def _erase_rows(shelved: Shelved, matrix: str, rows: NDArray[np.intp]) -> None:
    lengths = shelved.arrays[f"{matrix}.lengths"]
    rows = rows[lengths[rows] > 0]
    ends = np.cumsum(lengths, dtype=np.int64)[rows]
    unerased = shelved.arrays[f"{matrix}.values"][ends - 1] != 0
    for part in ("columns", "values"):
        shelf.zero(shelved, f"{matrix}.{part}", (ends - lengths[rows])[unerased], ends[unerased])
