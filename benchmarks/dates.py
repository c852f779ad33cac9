"""How often a document's date, read from its text alone, is the one that annotators gave."""

from __future__ import annotations

from collections import Counter

from corpora import Corpus
from subject import Subject


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    outcomes: Counter[str] = Counter()
    with Subject(corpus).fresh() as collection:
        for row, annotated in enumerate(corpus.dates):
            if annotated:
                found = collection.document(str(row)).date
                outcomes["none" if found is None else "right" if str(found) == annotated else "wrong"] += 1
    print(f"{corpus.name}: {dict(outcomes)}")
    return {f"share_dates_{name}": outcomes[name] / outcomes.total() for name in ("right", "wrong", "none")}
