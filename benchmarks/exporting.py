"""Times a CSV export against the least that one could take: reading the texts from SQLite and writing them with csv.

    uv run python benchmarks/exporting.py CORPUS.jsonl.gz [SIZE]

Each export is made by a newly opened collection that has been classified.
Times are processor seconds, the least of three.
"""

import csv
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import corpora
import synthetic

import docman

PASSAGES = 4
LABELS = 200


def least_seconds(work):
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def export(folder):
    with docman.open(folder / "collection") as collection:
        collection.export(folder / "export.csv", overwrite=True)


def plain_copy(folder):
    with (
        closing(sqlite3.connect(folder / "collection/docman.db")) as db,
        (folder / "plain.csv").open("w", encoding="utf-8", newline="") as file,
    ):
        csv.writer(file).writerows(db.execute("SELECT id, title, text FROM documents JOIN texts USING (key)"))


def prepare(folder, source, size):
    table = folder / "table.jsonl"
    synthetic.write(corpora.load(source.parent, source.name.removesuffix(".jsonl.gz")), table, size, PASSAGES)
    with docman.open(folder / "collection", create=True) as collection:
        collection.add_files(table)
        for number, hit in enumerate(collection.search("*", LABELS)):
            collection.label([hit.id], f"category {number % 5}")
        collection.classify()


def main():
    size = int(sys.argv[2]) if sys.argv[2:] else 75_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        prepare(folder, Path(sys.argv[1]), size)
        ours, plain = least_seconds(lambda: export(folder)), least_seconds(lambda: plain_copy(folder))
    print(f"{size:,} documents: export {ours:.2f} s, plain copy {plain:.2f} s, ratio {ours / plain:.2f}")


if __name__ == "__main__":
    main()
