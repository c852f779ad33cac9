"""Do the claims about filing hold for people who pick, skip and add strangers? And do the intervals hold the truth?"""

from __future__ import annotations

import math
import random
import tempfile
from collections.abc import Callable, Iterable
from statistics import fmean

from corpora import Corpus

import docman

SIZE = 2000
INTERVAL_SIZES = (200, 600, 2000)
LEAST_FILED = 50  # fewer say nothing about precision


class Person:
    """Somebody who knows the truth, at a collection. `shares` holds the precision of the filed at each look."""

    def __init__(self, collection: docman.Collection, corpus: Corpus, seed: int, size: int) -> None:
        self.collection, self.corpus, self.random = collection, corpus, random.Random(seed)
        rows = self.random.sample(range(len(corpus)), min(size, len(corpus)))
        self.truth = {str(row): corpus.labels[row][0] for row in rows}
        self.categories = sorted(set(self.truth.values()))
        self.random.shuffle(self.categories)
        self.shares: list[float] = []

    def documents_of(self, categories: Iterable[str]) -> list[str]:
        wanted = set(categories)
        return [id for id, category in self.truth.items() if category in wanted]

    def add(self, ids: list[str]) -> None:
        self.collection.add(
            docman.Document(id, self.corpus.titles[int(id)], self.corpus.texts[int(id)]) for id in ids
        )

    def answer(self, ids: Iterable[str]) -> None:
        self.collection.answer_checks({id: self.truth[id] for id in ids})

    def start(self, categories: list[str], answers: int) -> None:
        self.add(self.documents_of(categories))
        self.answer(id for category in categories for id in self.documents_of([category])[:2])
        for _ in range(answers // 10):
            self.answer(item.id for item in self.collection.queue(10))

    def share_right(self, status: docman.Status) -> tuple[float, int]:
        guesses = self.collection.predictions(status=status)
        return sum(one.best == self.truth[one.id] for one in guesses) / max(1, len(guesses)), len(guesses)

    def look(self) -> None:
        share, count = self.share_right("filed")
        if count >= LEAST_FILED:
            self.shares.append(share)

    def prove(self) -> None:
        for _ in range(3):
            self.answer(check.id for check in self.collection.checks().checks)
            self.look()


def leaves_out_the_wrong_checks(person: Person) -> None:
    person.start(person.categories, 60)
    for _ in range(5):
        checks = person.collection.checks().checks
        person.answer(check.id for check in checks if check.guess == person.truth[check.id])
        person.look()


def stops_at_each_wrong_check_and_asks_again(person: Person) -> None:
    person.start(person.categories, 60)
    for _ in range(8):
        for check in person.collection.checks(60).checks:
            if check.guess != person.truth[check.id]:
                break
            person.answer([check.id])
        person.look()


def confirms_the_filed_that_are_right(person: Person) -> None:
    person.start(person.categories, 100)
    person.prove()
    for _ in range(3):
        right = [
            one.id
            for one in person.collection.predictions(status="filed")
            if one.best == person.truth[one.id]
        ]
        person.answer(person.random.sample(right, len(right) // 2))
        person.look()


def names_only_some_categories(person: Person) -> None:
    person.add(list(person.truth))
    person.answer(id for category in person.categories[:3] for id in person.documents_of([category])[:20])
    person.prove()


def adds_strangers_among_familiar_documents(person: Person) -> None:
    split = max(2, 2 * len(person.categories) // 3)
    familiar, strangers = (
        person.documents_of(person.categories[:split]),
        person.documents_of(person.categories[split:]),
    )
    half = len(familiar) // 2
    person.add(familiar[:half])
    person.answer(familiar[:half])
    arrivals = familiar[half:] + strangers[: half // 3]
    person.random.shuffle(arrivals)
    for start in range(0, len(arrivals), 200):
        person.add(arrivals[start : start + 200])
        person.look()


HABITS: tuple[Callable[[Person], None], ...] = (
    leaves_out_the_wrong_checks,
    stops_at_each_wrong_check_and_asks_again,
    confirms_the_filed_that_are_right,
    names_only_some_categories,
    adds_strangers_among_familiar_documents,
)


def intervals_held(person: Person) -> list[tuple[bool, bool]]:
    """For each look at `status` that gives an interval, whether its lower and its upper end hold."""
    person.start(person.categories, 0)
    held = []
    for _ in range(min(24, len(person.truth) // 20)):
        person.answer(item.id for item in person.collection.queue(10))
        status = person.collection.status()
        if status.precision:
            share, _ = person.share_right("filed" if status.counts.filed else "suggested")
            held.append((status.precision.low <= share, share <= status.precision.high))
    return held


def loose_strangers_filed(person: Person) -> float:
    """The share of texts of unseen categories that `predict` files."""
    split = max(2, 2 * len(person.categories) // 3)
    familiar = person.documents_of(person.categories[:split])
    person.add(familiar)
    person.answer(familiar[: len(familiar) // 2])
    rows = map(int, person.documents_of(person.categories[split:])[:100])
    texts = ((person.corpus.titles[row], person.corpus.texts[row]) for row in rows)
    return fmean(person.collection.predict(text, title=title)[0].status == "filed" for title, text in texts)


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    corpus = corpus.single_labelled()

    def run(habit: Callable[[Person], object], seed: int, size: int = SIZE) -> tuple[Person, object]:
        with tempfile.TemporaryDirectory() as folder, docman.open(f"{folder}/c", create=True) as collection:
            person = Person(collection, corpus, seed, size)
            return person, habit(person)

    kept = []
    for habit in HABITS:
        looks = [run(habit, seed)[0].shares for seed in range(seeds)]
        kept += [min(shares, default=1) >= 0.95 for shares in looks]
        lowest = [f"{min(shares):.1%}" if shares else "nothing filed" for shares in looks]
        print(f"{corpus.name}, {habit.__name__}: {', '.join(lowest)}")
    figures = {
        "promise_kept_by_people": fmean(kept),
        "share_of_loose_strangers_filed": fmean(run(loose_strangers_filed, seed)[1] for seed in range(seeds)),
    }
    for size in INTERVAL_SIZES:
        held = [one for seed in range(seeds) for one in run(intervals_held, seed, size)[1]]
        print(f"{corpus.name}, {size} documents: {len(held)} intervals")
        for end, name in enumerate(("low", "high")):
            figures[f"share_{name}_end_held_{size}"] = fmean(one[end] for one in held) if held else math.nan
    return figures
