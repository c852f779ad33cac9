"""Wall time beside the peers, in one run. Every figure is a speed-up: higher is better."""

from __future__ import annotations

import sqlite3
import tempfile
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import numpy as np
from corpora import Corpus
from peers import ASReview
from subject import Subject
from whoosh import analysis, fields, index

WHOOSH_SAMPLE = 2000  # Whoosh's own index is timed on a sample and scaled up


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def index_with_whoosh(contents: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        schema = fields.Schema(text=fields.TEXT(analysis.StemmingAnalyzer()))
        with index.create_in(folder, schema).writer(limitmb=512) as writer:
            for content in contents:
                writer.add_document(text=content)


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    contents, random = corpus.contents, np.random.default_rng(0)
    start = time.perf_counter()
    subject = Subject(corpus)
    ready = time.perf_counter() - start
    start = time.perf_counter()
    peer = ASReview(contents)
    peer_ready = time.perf_counter() - start
    sample = contents[:WHOOSH_SAMPLE]
    whoosh_ready = seconds(partial(index_with_whoosh, sample)) * len(contents) / len(sample)

    fts = sqlite3.connect(":memory:")
    fts.execute("create virtual table docs using fts5(text, tokenize=porter)")
    fts.executemany("insert into docs values (?)", zip(contents))
    pool = [word.lower() for text in sample for word in text.split() if word.isalpha() and len(word) > 5]
    queries = [" OR ".join(random.choice(pool, 3)) for _ in range(20 * seeds)]
    ranked = "select rowid from docs where docs match ? order by rank limit 20"

    members = corpus.members(corpus.common_labels()[0])
    rows = [
        int(row) for side in (members, ~members) for row in random.choice(np.flatnonzero(side), 100, False)
    ]
    with subject.fresh() as collection:
        ready += seconds(partial(collection.search, queries[0], limit=20))  # work put off still counts
        search = median(seconds(partial(collection.search, query, limit=20)) for query in queries)
        fts_search = median(
            seconds(lambda query=query: fts.execute(ranked, [query]).fetchall()) for query in queries
        )
        session = collection.isolate("wanted")
        for row in rows:
            session.mark(str(row), bool(members[row]))
        start = time.perf_counter()
        shown = session.next(1)
        ready += time.perf_counter() - start

        def turn() -> None:
            rows.append(int(shown[0].id))
            session.mark(shown[0].id, bool(members[rows[-1]]))
            shown[:] = session.next(1)

        retrain = median(seconds(turn) for _ in range(5 * seeds))
    peer_retrain = median(seconds(partial(peer.rank, np.array(rows), members[rows])) for _ in range(5))
    print(
        f"{corpus.name}, {len(corpus)} documents\n"
        f"  ready to search and learn {ready:.1f} s; ASReview's features {peer_ready:.1f} s; "
        f"Whoosh's index about {whoosh_ready:.0f} s\n"
        f"  search {search * 1e3:.1f} ms; FTS5 {fts_search * 1e3:.1f} ms\n"
        f"  label to next document {retrain * 1e3:.0f} ms; ASReview's model {peer_retrain * 1e3:.0f} ms"
    )
    return {
        "ready_vs_asreview": peer_ready / ready,
        "ready_vs_whoosh": whoosh_ready / ready,
        "search_vs_fts5": fts_search / search,
        "retrain_vs_asreview": peer_retrain / retrain,
    }
