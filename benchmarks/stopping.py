"""The stopping rule, looked at after every read, as more of the category is swapped for random documents."""

from __future__ import annotations

import numpy as np
from corpora import Corpus
from isolation import RECALL, Members, batch_size, opening, scattered
from subject import Subject

import docman

SCATTERED = (0.0, 0.1, 0.3)


def read_until_stop(session: docman.Session, members: Members, start: list[int]) -> tuple[int, int, float]:
    """Found and read when stopping is first allowed, and the share of looks whose claimed recall was true."""
    found, read, claims, batch = 0, 0, [], start
    while batch:
        for at, row in enumerate(batch):
            # The evidence for stopping is at its strongest just before a find.
            if members[row] or not at:
                status = session.status()
                claims.append(status.recall <= found / members.sum())
                if status.can_stop:
                    return found, read, float(np.mean(claims))
            session.mark(str(row), bool(members[row]))
            found, read = found + members[row], read + 1
        batch = [int(hit.id) for hit in session.next(batch_size(read))]
    return found, read, float(np.mean(claims))


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    subject, figures = Subject(corpus), {}
    for share in SCATTERED:
        runs = []
        for seed in range(seeds):
            members = scattered(corpus.members("included"), seed, share)
            with subject.fresh() as collection:
                found, read, claims = read_until_stop(
                    collection.isolate("wanted"), members, opening(members, seed)
                )
            runs.append((found >= RECALL * members.sum(), read / len(members), claims))
        for name, value in zip(("honest", "share_read", "claims_true"), np.mean(runs, axis=0), strict=True):
            figures[f"stop_{name}_{share:.0%}"] = float(value)
    print(corpus.name, *(f"{name} {value:.2f}" for name, value in figures.items()))
    return figures
