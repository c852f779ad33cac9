"""Time every command and API call on a synthetic collection of a given size. See docs/benchmarks.md."""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import corpora
import numpy as np
import synthetic

import docman

PAGE_PASSAGES = 9  # about 3,000 characters
IMPORTS = "import typer, sqlalchemy, numpy"
FLOORS = {
    "Floor: python with typer": "import typer",
    "Floor: with SQLAlchemy, NumPy and Whoosh too": f"{IMPORTS}, whoosh.qparser",
    "Floor: with SciPy's sparse matrices too": f"{IMPORTS}, whoosh.qparser, scipy.sparse",
}
ADD_ONE = """
import sys, docman
with docman.open(sys.argv[1]) as collection:
    added = collection.add([docman.Document(sys.argv[2], text=f"A diffusion model for {sys.argv[2]} galaxies")])
    collection.predictions(added.ids)
"""


class Timer:
    def __init__(self, folder, repeats):
        self.folder, self.repeats, self.peak = folder, repeats, 0

    def report(self, name, work, repeats=None):
        times = []
        for _ in range(repeats or self.repeats):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        print(f"{name:58} {median(times) * 1000:10,.1f} ms", flush=True)

    def python(self, *arguments, answers=""):
        process = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        process.stdin.write(answers.encode())
        process.stdin.close()
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(errors.decode())
        self.peak = max(self.peak, usage.ru_maxrss)

    def docman(self, *arguments, answers=""):
        self.python("-m", "docman", "-C", str(self.folder), *map(str, arguments), answers=answers)

    def command(self, *arguments, repeats=None, answers=""):
        name = " ".join(argument.name if isinstance(argument, Path) else argument for argument in arguments)
        self.report(f"docman {name}", lambda: self.docman(*arguments, answers=answers), repeats)


def time_import(timer, records):
    def until_ready():
        timer.command("add", records, repeats=1)
        timer.command("search", "model", repeats=1)
        timer.command("similar", "0", repeats=1)
        timer.command("isolate", "first", "--tag", "--like", "0", repeats=1, answers="q")

    timer.report("Import until ready (the four above)", until_ready, 1)


def time_api(timer, collection, truth):
    report, names = timer.report, sorted(set(truth))
    vectors = collection._workspace.snapshot().space.terms
    report("Floor: one pass over the term vectors", lambda: vectors @ np.ones(vectors.shape[1], np.float32))
    for query in ("neural OR quantum OR policy", '"of the"', "title:learn* -image", "source:records"):
        report(f"search({query!r})", lambda query=query: [hit.snippet for hit in collection.search(query)])
    report("similar", lambda: collection.similar(["1", "2", "3"]))
    report("document", lambda: collection.document("1"))
    report("near_copies", lambda: collection.near_copies("1"))

    for name in names:
        collection.label([str(row) for row, its in enumerate(truth) if its == name][:5], name)
    asked = collection.queue(1)

    def review():
        collection.label([asked[0].id], truth[int(asked[0].id)])
        asked[:] = collection.queue(1)

    def classify():
        review()
        collection.classify()

    report(f"Answer to next document, reviewing {len(names)} categories", review, 30)
    report("Answer, then classify everything", classify)
    report("Answer, then doubts", lambda: (review(), collection.doubts()))
    for name in ("status", "predictions", "defining_words", "history"):
        report(name, getattr(collection, name))
    report("topics(k=20)", lambda: collection.topics(k=20), 1)
    report("explain", lambda: collection.explain("11"))
    report("predict", lambda: collection.predict("a transformer for image segmentation"))

    session, marked = collection.isolate("wanted", group=docman.TAGS), range(min(2000, len(truth) // 2))
    for relevant in (True, False):
        session.mark([str(row) for row in marked if (truth[row] == truth[0]) == relevant], relevant)
    shown = session.next(1)

    def isolate():
        session.mark(shown[0].id, truth[int(shown[0].id)] == truth[0])
        shown[:] = session.next(1)

    report(f"Answer to next document, isolating, {len(marked):,} labels", isolate, 30)
    report("session.status", session.status)


def time_commands(timer, scratch, truth):
    for name, code in FLOORS.items():
        timer.report(name, lambda code=code: timer.python("-c", code))
    timer.command("--help")
    timer.command("label", truth[5], "5")
    for command in (
        "status",
        "search neural policy",
        "show 7",
        "similar 7",
        "queue",
        "explain 7",
        "categories",
    ):
        timer.command(*command.split())
    for command in ("history", "sessions", "classify"):
        timer.command(command)
    numbers = itertools.count()

    def add_one():
        timer.python("-c", ADD_ONE, str(timer.folder), f"new{next(numbers)}")

    def add_file():
        (path := scratch / f"one{next(numbers)}.txt").write_text(
            f"A diffusion model for images of {path.stem}"
        )
        timer.docman("add", path)

    timer.report("Add one document and get its prediction, in one process", add_one)
    timer.report("docman add FILE", add_file)
    once = [["add", scratch / "records.jsonl"], ["remove", "9"], ["undo"], ["topics", "-k", "20"], ["check"]]
    for command in [*once, ["export", scratch / "all.csv"], ["backup", scratch / "backup.db"]]:
        timer.command(*command, repeats=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=int)
    parser.add_argument("--pages", type=int, help="of each document; default: the length of an abstract")
    parser.add_argument("--corpora", type=Path, required=True, help="a folder of NAME.jsonl.gz files")
    parser.add_argument("--corpus", default="arxiv")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        records, timer = scratch / "records.jsonl", Timer(scratch / "collection", options.repeats)
        passages = options.pages * PAGE_PASSAGES if options.pages else 3
        truth = synthetic.write(
            corpora.load(options.corpora, options.corpus), records, options.documents, passages
        )
        time_import(timer, records)
        with docman.open(timer.folder) as collection:
            time_api(timer, collection, truth)
        time_commands(timer, scratch, truth)
        sizes = {
            "records": [records],
            "database": timer.folder.glob("*.db"),
            "cache": timer.folder.glob("cache/**/*"),
        }
        print(
            *(
                f"{kind} {sum(path.stat().st_size for path in paths) / 1e6:,.0f} MB;"
                for kind, paths in sizes.items()
            )
        )
        print(f"Peak memory of a command: {timer.peak / 1024:,.0f} MiB")


if __name__ == "__main__":
    main()
