"""What does a session's answer cost on documents of 100 pages, beside the same on abstracts?"""

from __future__ import annotations

import tempfile
import time
from pathlib import Path
from statistics import median

import synthetic
from corpora import Corpus

import docman

DOCUMENTS, LABELS = 1500, 1000
ANSWERS_TIMED = 30
PASSAGES = {"abstracts": 3, "long": 900}  # nine passages make a page


def answer_seconds(collection: docman.Collection, truth: list[str]) -> tuple[float, float]:
    """The processor time of a mark and the next document; then of that document's passage and copies."""
    session = collection.isolate("wanted")
    for row in range(LABELS):
        session.mark(str(row), truth[row] == truth[0])
    (hit,) = session.next()
    answering, showing = [], []
    for _ in range(ANSWERS_TIMED):
        started = time.process_time()
        session.mark(hit.id, truth[int(hit.id)] == truth[0])
        (hit,) = session.next()
        answered = time.process_time()
        session.question(hit)
        answering.append(answered - started)
        showing.append(time.process_time() - answered)
    return median(answering), median(showing)


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    seconds = {}
    for kind, passages in PASSAGES.items():
        with tempfile.TemporaryDirectory() as scratch:
            records = Path(scratch, "records.jsonl")
            truth = synthetic.write(corpus, records, DOCUMENTS, passages)
            with docman.open(Path(scratch, "collection"), create=True) as collection:
                collection.add_files([records])
                seconds[kind] = answering, showing = answer_seconds(collection, truth)
        print(f"{kind}: {1000 * answering:.0f} ms to answer, {1000 * showing:.0f} ms to show", flush=True)
    return {
        "answer_long_vs_abstracts": seconds["long"][0] / seconds["abstracts"][0],
        "with_question_long_vs_abstracts": sum(seconds["long"]) / sum(seconds["abstracts"]),
    }
