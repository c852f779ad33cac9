"""Sorting post by sender as it comes: many small categories, and new ones all the time."""

from __future__ import annotations

import random
import tempfile
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from corpora import Corpus

import docman

DELIVERY = 10  # documents
PROMISE = 0.95


class Arrival(NamedTuple):
    """What docman said of a document when it first saw it."""

    familiar: bool  # its sender had a label by then
    status: str
    right: bool
    new: bool


def arrivals(corpus: Corpus, seed: int) -> Iterator[Arrival]:
    """After each delivery, the reviewer labels what was not filed and answers one question of the queue."""
    rows = random.Random(seed).sample(range(len(corpus)), len(corpus))
    senders = {str(row): labels[0] for row, labels in enumerate(corpus.labels)}
    with tempfile.TemporaryDirectory() as folder, docman.open(folder, create=True) as collection:
        for first in range(0, len(rows), DELIVERY):
            known = {category.name for category in collection.categories()}
            delivery = rows[first : first + DELIVERY]
            added = collection.add(
                docman.Document(str(at), corpus.titles[at], corpus.texts[at]) for at in delivery
            )
            for guess in collection.predictions(added.ids):
                sender = senders[guess.id]
                yield Arrival(sender in known, guess.status, guess.best == sender, guess.new)
                if guess.status != "filed":
                    collection.label([guess.id], sender)
            for question in collection.queue(limit=1):
                collection.label([question.id], senders[question.id])


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    runs = [list(arrivals(corpus, seed)) for seed in range(seeds)]
    familiar = [one for run in runs for one in run if one.familiar]
    strangers = [one for run in runs for one in run if not one.familiar]
    precisions = [fmean([one.right for one in run if one.status == "filed"] or [1]) for run in runs]
    print(f"{corpus.name}: precision of the filed", *(f"{precision:.3f}" for precision in precisions))
    return {
        "share_familiar_recognised": fmean(one.right for one in familiar),
        "filed_familiar": fmean(one.right and one.status == "filed" for one in familiar),
        "share_strangers_new": fmean(one.new for one in strangers),
        "share_strangers_named": fmean(one.status in ("filed", "suggested") for one in strangers),
        "promise_kept": fmean(precision >= PROMISE for precision in precisions),
    }
