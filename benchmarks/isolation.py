"""Isolating one category: how many wrong documents must be read, beside ASReview?"""

from __future__ import annotations

from statistics import geometric_mean

import numpy as np
from corpora import Corpus
from numpy.typing import NDArray
from peers import ASReview
from subject import Subject

import docman

RECALL = 0.95
Members = NDArray[np.bool_]


def batch_size(read: int) -> int:
    return 1 + read // 10


def reached(members: Members, rows: list[int]) -> bool:
    return bool(members[rows].sum() >= RECALL * members.sum())


def cost(members: Members, rows: list[int]) -> tuple[float, float]:
    """Wrong documents read before the average find (ASReview's loss, unscaled), and all reads."""
    found_at = np.flatnonzero(members[rows])[: int(np.ceil(RECALL * members.sum()))]
    return float(np.mean(found_at - np.arange(len(found_at)))), float(found_at[-1] + 1)


def read_with_peer(peer: ASReview, members: Members, start: list[int]) -> list[int]:
    rows = list(start)
    while not reached(members, rows):
        rows += peer.rank(np.array(rows), members[rows])[: batch_size(len(rows))].tolist()
    return rows


def read_next(session: docman.Session, members: Members, count: int) -> list[int]:
    rows = [int(hit.id) for hit in session.next(count)]
    for row in rows:
        session.mark(str(row), bool(members[row]))
    return rows


def read_with_subject(
    collection: docman.Collection,
    members: Members,
    start: list[int],
    *,
    to_stop: bool = False,
    name: str = "wanted",
) -> tuple[list[int], int, int]:
    """Return the reading order, and the reads at which the session first said `can_stop` and `likely_done`."""
    session = collection.isolate(name)
    rows: list[int] = []
    batch, stopped_at, likely_at = start, len(members), len(members)
    while batch:
        for row in batch:
            session.mark(str(row), bool(members[row]))
        rows += batch
        if to_stop and (status := session.status()).likely_done:
            likely_at = min(likely_at, len(rows))
            if status.can_stop:
                stopped_at = min(stopped_at, len(rows))
        if reached(members, rows) and (not to_stop or stopped_at <= len(rows)):
            break
        batch = [int(hit.id) for hit in session.next(batch_size(len(rows)))]
    if len(set(rows)) < len(rows) or not reached(members, rows):
        raise AssertionError("the session repeated a document, or ran out before the category was found")
    return rows, stopped_at, likely_at


def scattered(members: Members, seed: int, share: float = 0.3) -> Members:
    """The category with a share of it swapped for random documents, which no ranking can find early."""
    random, harder = np.random.default_rng(seed), members.copy()
    for side in (members, ~members):
        rows = random.choice(np.flatnonzero(side), int(share * members.sum()), replace=False)
        harder[rows] = ~members[rows]
    return harder


def opening(members: Members, seed: int) -> list[int]:
    random = np.random.default_rng(seed)
    return [int(random.choice(np.flatnonzero(side))) for side in (members, ~members)]


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    screening = corpus.name.startswith("sr-")
    labels = ["included"] if screening else corpus.common_labels()[1::4]
    subject, peer = Subject(corpus), ASReview(corpus.contents)
    ratios, stops, likely = [], [], []
    for label in labels:
        members, ours, theirs = corpus.members(label), [], []
        for seed in range(seeds):
            start = opening(members, seed)
            with subject.fresh() as collection:
                rows, stopped_at, likely_at = read_with_subject(collection, members, start, to_stop=screening)
            ours.append(cost(members, rows))
            theirs.append(cost(members, read_with_peer(peer, members, start)))
            stops.append((members[rows[:stopped_at]].sum() / members.sum(), stopped_at / len(members)))
            likely.append((members[rows[:likely_at]].sum() / members.sum(), likely_at / len(members)))
        (waste, reads), (peer_waste, peer_reads) = np.mean(ours, axis=0), np.mean(theirs, axis=0)
        print(
            f"{corpus.name} {label} ({members.sum()} of {len(members)}): waste {waste:.0f}, "
            f"ASReview {peer_waste:.0f}; reads to 95% {reads:.0f}, ASReview {peer_reads:.0f}"
        )
        ratios.append((waste / peer_waste, reads / peer_reads))
    kind = "screening" if screening else "topics"
    figures = {
        f"waste_{kind}": geometric_mean(ratio[0] for ratio in ratios),
        f"reads_{kind}": geometric_mean(ratio[1] for ratio in ratios),
    }
    if screening:
        figures["stop_honest"] = np.mean([recall >= RECALL for recall, _ in stops])
        figures["stop_share_read"] = np.mean([share for _, share in stops])
        figures["likely_recall"], figures["likely_share_read"] = np.mean(likely, axis=0)
        recalls = []
        for seed in range(seeds):
            members = scattered(corpus.members("included"), seed)
            with subject.fresh() as collection:
                rows, stopped_at, _ = read_with_subject(
                    collection, members, opening(members, seed), to_stop=True
                )
            recalls.append(members[rows[:stopped_at]].sum() / members.sum())
        figures["stop_honest_scattered"] = np.mean(np.array(recalls) >= RECALL)
    return figures
