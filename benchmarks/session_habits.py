"""Sessions in the hands of people who pick, skip, accept in bulk and add documents. Do the claims hold?

Each habit returns whether the claim that it ended with was true.
"""

from __future__ import annotations

import random
import tempfile
from collections.abc import Callable, Iterable
from statistics import fmean

from corpora import Corpus

import docman

SIZE = 1500
PAGE = 25
RECALL = 0.95


class Desk:
    """A collection, and a person who knows which of its documents are wanted."""

    def __init__(self, collection: docman.Collection, corpus: Corpus, seed: int) -> None:
        self.collection, self.corpus, self.random = collection, corpus, random.Random(seed)
        self.ids = [str(row) for row in self.random.sample(range(len(corpus)), min(SIZE, len(corpus)))]
        self.truth = {id: corpus.labels[int(id)][0] for id in self.ids}
        names = sorted(set(self.truth.values()))
        self.wanted, self.other, self.third = self.random.sample(names, 3)
        self.members = set(self.of(self.wanted))
        self.likely_recall: float | None = None

    def of(self, name: str) -> list[str]:
        return [id for id in self.ids if self.truth[id] == name]

    def add(self, ids: Iterable[str]) -> None:
        titles, texts = self.corpus.titles, self.corpus.texts
        self.collection.add(docman.Document(id, titles[int(id)], texts[int(id)]) for id in ids)

    def start(self, ids: list[str] | None = None) -> docman.Session:
        """Add documents, by default all, and start from two members among them."""
        ids = ids or self.ids
        self.add(ids)
        return self.collection.isolate("wanted", like=[id for id in ids if id in self.members][:2])

    def page(self, session: docman.Session, count: int = PAGE) -> list[str]:
        return [hit.id for hit in session.next(count)]

    def answer(self, session: docman.Session, ids: list[str]) -> None:
        for relevant in (True, False):
            session.mark([id for id in ids if (id in self.members) == relevant], relevant)

    def read_until_probably_done(self, session: docman.Session) -> None:
        while not session.status().likely_done:
            self.answer(session, self.page(session))

    def read_until_stop(self, session: docman.Session, turn: Callable[[], None] | None = None) -> bool:
        """Whether the advice to stop was right. Skipped documents are answered when the session asks for it."""
        while not (status := session.status()).can_stop:
            if status.likely_done and self.likely_recall is None:
                self.likely_recall = status.found / len(self.members)
            if status.only_skipped_left or status.skipped == status.unread or "Answer the" in status.advice:
                self.answer(session, [hit.id for hit in session.skipped()])
            elif turn:
                turn()
            else:
                self.answer(session, self.page(session))
        return status.found >= RECALL * len(self.members)


def answers_everything_in_order(desk: Desk) -> bool:
    return desk.read_until_stop(desk.start())


def accepts_another_category_first(desk: Desk) -> bool:
    desk.add(desk.ids)
    for name in (desk.other, desk.third):
        desk.collection.label(desk.of(name)[:2], name)
    desk.collection.accept(desk.other, desk.collection.suggestions(desk.other).ids)
    return desk.read_until_stop(desk.start())


def marks_only_the_noes(desk: Desk) -> bool:
    session = desk.start()
    session.mark([id for id in desk.page(session, 2 * len(desk.ids) // 3) if id not in desk.members], False)
    return desk.read_until_stop(session)


def skips_the_hard_ones(desk: Desk) -> bool:
    """The hard ones are the members that come late."""
    session = desk.start()

    def turn() -> None:
        page = desk.page(session)
        finds = [id for id in page if id in desk.members]
        hard = finds if len(finds) < PAGE / 4 else []
        session.skip(hard)
        desk.answer(session, [id for id in page if id not in hard])

    return desk.read_until_stop(session, turn)


def answers_out_of_order(desk: Desk) -> bool:
    """The noes go first, and most of the members wait for another page."""
    session = desk.start()

    def turn() -> None:
        page = desk.page(session)
        desk.answer(session, [id for id in page if id not in desk.members or desk.random.random() < 0.4])

    return desk.read_until_stop(session, turn)


def searches_and_marks(desk: Desk) -> bool:
    """The easy members are picked beforehand, so that the ranking starts dry."""
    session = desk.start()
    for _ in range(3):
        for word in session.keywords(5):
            session.mark([hit.id for hit in session.search(word, 50) if hit.id in desk.members], True)
    return desk.read_until_stop(session)


def undoes_and_changes_answers(desk: Desk) -> bool:
    session = desk.start()

    def turn() -> None:
        page = desk.page(session)
        session.mark(page, False)
        if desk.random.random() < 0.3:
            desk.collection.undo()
        else:
            session.mark([id for id in page if id in desk.members], True)

    return desk.read_until_stop(session, turn)


def keeps_two_tabs_open(desk: Desk) -> bool:
    """One tab is answered much later, and the other leaves its documents alone."""
    session = desk.start()
    stale: list[str] = []

    def turn() -> None:
        page = [id for id in desk.page(session, PAGE + len(stale)) if id not in stale]
        desk.answer(session, page)
        if not page or desk.random.random() < 0.2:
            desk.answer(session, stale)
            stale[:] = desk.page(session, 10)

    return desk.read_until_stop(session, turn)


def adds_another_kind_of_member(desk: Desk) -> bool:
    """A third of the collection arrives late, and with it members that look like none so far."""
    strangers = desk.of(desk.other)[: max(3, len(desk.members) // 4)]
    familiar = [id for id in desk.ids if desk.truth[id] != desk.other]
    session = desk.start(familiar[: 2 * len(familiar) // 3])
    desk.read_until_probably_done(session)
    desk.members.update(strangers)
    desk.add(familiar + strangers)
    return desk.read_until_stop(session)


def imports_labels_midway(desk: Desk) -> bool:
    session = desk.start()
    for _ in range(4):
        desk.answer(session, desk.page(session))
    for name in set(desk.truth.values()) - {desk.wanted}:
        desk.collection.label([id for id in desk.of(name) if desk.random.random() < 0.8], name)
    return desk.read_until_stop(session)


def deletes_a_catch_all_category(desk: Desk) -> bool:
    desk.add(desk.ids)
    put_aside = desk.ids[-len(desk.ids) // 4 :]
    desk.collection.label(put_aside, "misc")
    session = desk.start()
    desk.read_until_probably_done(session)
    desk.collection.delete_category("misc")
    return desk.read_until_stop(session)


def reopens_an_accepted_border(desk: Desk) -> bool:
    session = desk.start()
    desk.answer(session, desk.page(session, 20))
    while session.border().samples_wanted:
        desk.answer(session, [hit.id for hit in session.sample(5)])
    session.accept()
    below = [hit.id in desk.members for hit in session.ranked(None)]
    further = session.border(min(40, len(below))).precision
    return sum(below) <= session.status().most_remaining and further.low <= fmean(below[:40] or [1])


HABITS = (
    answers_everything_in_order,
    accepts_another_category_first,
    marks_only_the_noes,
    skips_the_hard_ones,
    answers_out_of_order,
    searches_and_marks,
    undoes_and_changes_answers,
    keeps_two_tabs_open,
    adds_another_kind_of_member,
    imports_labels_midway,
    deletes_a_catch_all_category,
    reopens_an_accepted_border,
)


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    corpus, kept, likely_recalls = corpus.single_labelled(), [], []
    for habit in HABITS:
        for seed in range(seeds):
            with (
                tempfile.TemporaryDirectory() as folder,
                docman.open(f"{folder}/c", create=True) as collection,
            ):
                desk = Desk(collection, corpus, seed)
                kept.append(habit(desk))
                status = collection.session("wanted").status()
            likely_recalls += [desk.likely_recall] if desk.likely_recall is not None else []
            print(
                f"{corpus.name}, {habit.__name__}, seed {seed}: {'held' if kept[-1] else 'FALSE CLAIM'}; "
                f"{status.found} of {len(desk.members)} found in {status.read} read"
            )
    return {"promise_kept_in_sessions": fmean(kept), "likely_recall": fmean(likely_recalls)}
