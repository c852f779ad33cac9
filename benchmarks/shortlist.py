"""Does rescoring only a shortlist after each answer cost any reading, beside rescoring everything?"""

from __future__ import annotations

import math
from statistics import geometric_mean
from unittest import mock

import numpy as np
from corpora import Corpus
from isolation import Members, cost, opening, reached, read_next
from subject import Subject

from docman.workflow.sessions import ranking


def one_at_a_time(subject: Subject, members: Members, seed: int) -> tuple[float, float]:
    with subject.fresh() as collection:
        session, rows = collection.isolate("wanted"), opening(members, seed)
        for row in rows:
            session.mark(str(row), bool(members[row]))
        while not reached(members, rows):
            rows += read_next(session, members, 1)
    return cost(members, rows)


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    subject, ratios = Subject(corpus), []
    for label in ["included"] if corpus.name.startswith("sr-") else corpus.common_labels()[1::8]:
        members = corpus.members(label)
        short = np.mean([one_at_a_time(subject, members, seed) for seed in range(seeds)], axis=0)
        with mock.patch.object(ranking, "SHORTLIST_FROM", math.inf):
            full = np.mean([one_at_a_time(subject, members, seed) for seed in range(seeds)], axis=0)
        print(corpus.name, label, "waste and reads:", short.round(), "in full:", full.round())
        ratios.append(short / full)
    return dict(
        zip(("waste_vs_full", "reads_vs_full"), map(geometric_mean, np.transpose(ratios)), strict=True)
    )
