"""Find similar: from one or three examples, how much of their category comes first?"""

from __future__ import annotations

import numpy as np
from corpora import Corpus
from numpy.typing import NDArray
from peers import Classic, Rows
from subject import Subject

DEPTH = 1000


def grade(order: Rows, members: NDArray[np.bool_], examples: Rows) -> tuple[float, float]:
    """Average precision down to DEPTH, and precision of the first 20."""
    hits = members[order[~np.isin(order, examples)][:DEPTH]]
    precision = np.cumsum(hits) / np.arange(1, len(hits) + 1)
    return precision[hits].sum() / min(DEPTH, members.sum() - len(examples)), hits[:20].sum() / 20


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    classic = Classic(corpus.contents, corpus.language)
    grades: dict[str, list[tuple[float, float]]] = {"subject": [], "cosine": [], "more-like-this": []}
    random = np.random.default_rng(0)
    with Subject(corpus).fresh() as collection:
        for label in corpus.common_labels():
            members = corpus.members(label)
            for size in (1, 3) * seeds:
                rows = random.choice(np.flatnonzero(members), size, replace=False)
                hits = collection.similar([str(row) for row in rows], limit=DEPTH)
                orders = {
                    "subject": np.array([int(hit.id) for hit in hits], dtype=np.intp),
                    "cosine": np.argsort(-classic.cosine(rows)),
                    "more-like-this": np.argsort(-classic.more_like_this(rows)),
                }
                for name, order in orders.items():
                    grades[name].append(grade(order, members, rows))
    means = {name: np.mean(values, axis=0) for name, values in grades.items()}
    print(corpus.name, *(f"| {name} AP {ap:.3f} P@20 {top:.3f}" for name, (ap, top) in means.items()))
    return {
        "ap_vs_more_like_this": means["subject"][0] / means["more-like-this"][0],
        "ap_vs_cosine": means["subject"][0] / means["cosine"][0],
        "top20_vs_cosine": means["subject"][1] / means["cosine"][1],
    }
