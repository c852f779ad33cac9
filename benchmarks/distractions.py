"""Do footers and digests lead find similar, or the start of a session, away from the subject?"""

from __future__ import annotations

import random
from dataclasses import replace
from statistics import fmean

import numpy as np
from corpora import Corpus
from isolation import opening, read_next
from subject import Subject

MESSAGES, MESSAGE_WORDS = 3000, 80
LISTS, FOOTER_WORDS = 30, 60
DIGESTS, ITEMS = 100, 20
SHOWN = 20


def as_messages(corpus: Corpus) -> Corpus:
    return replace(corpus, texts=[" ".join(text.split()[:MESSAGE_WORDS]) for text in corpus.texts])


def with_footers(messages: Corpus, spare: Corpus) -> Corpus:
    """Each message goes to a random list, whatever its subject. A few lists get most of them."""
    long_enough = [words for text in spare.texts if len(words := text.split()) >= FOOTER_WORDS]
    footers = [" ".join(words[:FOOTER_WORDS]) for words in long_enough[:LISTS]]
    chosen = random.Random(0).choices(footers, [1 / rank for rank in range(1, LISTS + 1)], k=len(messages))
    return replace(
        messages, texts=[f"{text}\n{footer}" for text, footer in zip(messages.texts, chosen, strict=True)]
    )


def with_digests(messages: Corpus, spare: Corpus) -> Corpus:
    """The digests come last, and are in no category."""
    items = spare.texts
    digests = ["\n".join(items[number * ITEMS : (number + 1) * ITEMS]) for number in range(DIGESTS)]
    return Corpus(
        messages.name,
        messages.titles + [f"Daily digest {number}" for number in range(DIGESTS)],
        messages.texts + digests,
        messages.labels + [[]] * DIGESTS,
    )


def first_page(corpus: Corpus, seeds: int, also_yes: list[int]) -> tuple[float, float]:
    """The share of members among the first hits of find similar, and among a session's first offers."""
    subject, by_similar, by_session = Subject(corpus), [], []
    for label in corpus.common_labels()[1::2]:
        members = corpus.members(label)
        for seed in range(seeds):
            example, _ = opening(members, seed)
            with subject.fresh() as collection:
                hits = collection.similar([str(example)], SHOWN)
                by_similar.append(fmean(members[int(hit.id)] for hit in hits))
                session = collection.isolate("wanted", like=map(str, [example, *also_yes]))
                offered = np.concatenate([read_next(session, members, 1) for _ in range(SHOWN)])
                by_session.append(members[offered].mean())
    return fmean(by_similar), fmean(by_session)


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    everything = as_messages(corpus)
    messages = everything.select(list(range(MESSAGES)))
    spare = everything.select(list(range(MESSAGES, MESSAGES + DIGESTS * ITEMS)))
    figures = {}
    figures["share_similar_clean"], figures["share_session_clean"] = first_page(messages, seeds, [])
    figures["share_similar_footers"], figures["share_session_footers"] = first_page(
        with_footers(messages, spare), seeds, []
    )
    _, figures["share_session_digest"] = first_page(with_digests(messages, spare), seeds, [MESSAGES])
    print(corpus.name, *(f"{name}={value:.2f}" for name, value in figures.items()), flush=True)
    return figures
