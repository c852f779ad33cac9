"""Times `docman add` and `docman copies` as whole processes, on a table mixed from a real corpus.

    uv run python benchmarks/adding.py CORPUS.jsonl.gz SIZE...

Peak memory is that of the largest process. Needs a system with wait4.
"""

import os
import subprocess
import sys
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path

import corpora
import synthetic

PASSAGES = 4


def report(size, step, folder, *arguments):
    start = time.perf_counter()
    command = [sys.executable, "-m", "docman", "-C", folder / "collection", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, step
    megabytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    seconds = f"{time.perf_counter() - start:.1f} | {usage.ru_utime + usage.ru_stime:.1f}"
    print(f"| {size:,} | {step} | {seconds} | {megabytes:,.0f} |", flush=True)


def write_table(source, path, size):
    synthetic.write(corpora.load(source.parent, source.name.removesuffix(".jsonl.gz")), path, size, PASSAGES)


def main():
    print("| Records | Step | Seconds | Processor seconds | Peak MB |\n|---|---|---|---|---|")
    for size in map(int, sys.argv[2:]):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            table, note = folder / "table.jsonl", folder / "note.txt"
            # In a process of its own, since a child starts with its parent's peak memory.
            writer = get_context("spawn").Process(target=write_table, args=(Path(sys.argv[1]), table, size))
            writer.start()
            writer.join()
            report(size, "Add", folder, "add", table)
            report(size, "Add again, unchanged", folder, "add", table)
            with table.open("a") as file:
                print('{"text": "One more row"}', file=file)
            report(size, "Add again, with one more row", folder, "add", table)
            note.write_text("One more file")
            report(size, "Add one text file", folder, "add", note)
            report(size, "Group near-copies, with the search index", folder, "copies")


if __name__ == "__main__":
    main()
