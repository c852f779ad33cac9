"""Starting from a few words: how much of the first page belongs, in find similar and in a session?

The words are the category's label, so only corpora whose labels are words can be used.
"""

from __future__ import annotations

from statistics import fmean

from corpora import Corpus
from subject import Subject

SHOWN = 20
SMALL = 300  # in a small collection, the words that a person thinks of are often missing


def first_page(corpus: Corpus, labels: list[str]) -> tuple[float, float]:
    subject, by_similar, by_session = Subject(corpus), [], []
    for label in labels:
        members = corpus.members(label)
        count = min(SHOWN, int(members.sum()))
        with subject.fresh() as collection:
            hits = collection.similar(text=label, limit=count)
            offers = collection.isolate("wanted", description=label).next(count)
        by_similar.append(fmean(members[int(hit.id)] for hit in hits))
        by_session.append(fmean(members[int(hit.id)] for hit in offers))
    return fmean(by_similar), fmean(by_session)


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    small = corpus.select(list(range(SMALL)))
    by_similar, by_session = first_page(small, small.common_labels(least=5))
    print(f"{corpus.name}: similar {by_similar:.2f}, session {by_session:.2f}", flush=True)
    return {"share_similar": by_similar, "share_session": by_session}
