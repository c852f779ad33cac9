"""What `search --expand` gains in recall and loses in precision, when a query stands for a category."""

from __future__ import annotations

from collections import Counter
from random import Random

import numpy as np
from corpora import Corpus
from peers import words
from subject import Subject

KEYWORDS = 20


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    """Each of `seeds` queries for a category is one of its keywords. As many are added as there are hits."""
    corpus = corpus.single_labelled()
    holders = [set(words(content, corpus.language)) for content in corpus.contents]
    overall = Counter(word for found in holders for word in found)
    rows = []
    with Subject(corpus).fresh() as collection:
        for label in corpus.common_labels():
            members = corpus.members(label)
            inside = Counter(word for row in np.flatnonzero(members) for word in holders[row])
            # The words that come nearest to finding the category alone, by F0.5.
            keywords = sorted(
                inside, key=lambda word: (-inside[word] / (members.sum() / 4 + overall[word]), word)
            )
            for query in Random(0).sample(keywords[:KEYWORDS], min(seeds, KEYWORDS)):
                hits = members[[int(hit.id) for hit in collection.search(query, None)]]
                if len(hits):
                    added = members[[int(hit.id) for hit in collection.expand(query, max(10, len(hits)))]]
                    both = np.concatenate([hits, added[: len(hits)]])
                    recalls = [found.sum() / members.sum() for found in (hits, both)]
                    rows.append([*recalls, hits.mean(), both.mean(), added[:10].sum() / 10])
    names = ["recall", "expanded_recall", "precision", "expanded_precision", "first_ten_added"]
    figures = dict(zip(names, np.mean(rows, axis=0).tolist(), strict=True))
    shown = " ".join(f"{name}={value:.2f}" for name, value in figures.items())
    print(f"{corpus.name}: {len(rows)} queries {shown}", flush=True)
    return figures
