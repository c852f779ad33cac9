"""Drawing the border after a short session, then catching members among documents that are added later."""

from __future__ import annotations

import numpy as np
from corpora import Corpus
from isolation import Members, opening, read_next
from subject import Subject

import docman

READ_FIRST = 40
ADDED_LATER = 0.05


def sample(session: docman.Session, members: Members) -> docman.Border:
    while session.border().samples_wanted:
        for hit in session.sample(5):
            session.mark(hit.id, bool(members[int(hit.id)]))
    return session.border()


def judge_border(session: docman.Session, members: Members) -> dict[str, float]:
    border, found = sample(session, members), session.status().found
    ranked = members[[int(hit.id) for hit in session.ranked(None)]]
    above, total = np.cumsum(np.r_[0, ranked]), found + ranked.sum()
    precision, recall = (
        above[border.cut] / border.cut if border.cut else 1,
        (found + above[border.cut]) / total,
    )
    f1 = 2 * (found + above) / (found + np.arange(len(above)) + total)
    return {
        "share_precision": precision,
        "share_recall": recall,
        "share_of_best_f1": f1[border.cut] / f1.max(),
        "share_precision_inside": border.precision.low <= precision <= border.precision.high,
        "share_recall_inside": border.recall.low <= recall <= border.recall.high,
        "share_precision_width": border.precision.high - border.precision.low,
        "share_recall_width": border.recall.high - border.recall.low,
    }


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    size = int((1 - ADDED_LATER) * len(corpus))
    subject, runs = Subject(corpus.select(list(range(size)))), []
    later = [
        docman.Document(str(row), corpus.titles[row], corpus.texts[row]) for row in range(size, len(corpus))
    ]
    for label in corpus.common_labels()[1::2]:
        members = corpus.members(label)
        for seed in range(seeds):
            with subject.fresh() as collection:
                session, rows = collection.isolate("wanted"), opening(members[:size], seed)
                for row in rows:
                    session.mark(str(row), bool(members[row]))
                while len(rows) < READ_FIRST:
                    rows += read_next(session, members, 2)
                run = judge_border(session, members)
                session.accept()
                collection.add(later)
                caught = members[[int(hit.id) for hit in session.caught()]]
            run["share_caught"] = caught.sum() / max(1, members[size:].sum())
            run["share_caught_right"] = caught.sum() / max(1, len(caught))
            runs.append(run)
    figures = {name: float(np.mean([run[name] for run in runs])) for name in runs[0]}
    print(corpus.name, *(f"{name.removeprefix('share_')} {value:.2f}" for name, value in figures.items()))
    return figures
