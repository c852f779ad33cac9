"""Times each reader beside its bare library, on many small files and on a few large ones.

    uv run python benchmarks/readers.py [FORMAT...]

Both sides read the same files in one process for each core. The figure is the processor time of the best
of five rounds. The bare side only gets the text out: no cleaning, columns, metadata or limits.
"""

import csv
import email
import gzip
import io
import json
import mailbox
import math
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from xml.etree import ElementTree

import bibtexparser
import pypdfium2
from charset_normalizer import from_bytes
from oxmsg import Message
from python_calamine import CalamineWorkbook
from selectolax.lexbor import LexborHTMLParser
from striprtf.striprtf import rtf_to_text

from docman.readers import Options, Record, Source, scans
from docman.readers.reading import read

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import files

OPTIONS = Options(1024, 16384, 256, 8, 120, "")
ROUNDS = 5
CORES = os.cpu_count() or 1
# Files for each core, and paragraphs or records in each file.
SIZES = {"small": (100, 10), "large": (1, 5000)}
SLOW_SIZES = {"pgm": {"small": (3, 1)}, "msg": {"small": (100, 3)}}


def paragraphs(count):
    generator = random.Random(0)
    vocabulary = [
        "".join(generator.choices("etaoinshrdlucmfw", k=generator.randint(2, 9))) for _ in range(5000)
    ]
    return [" ".join(generator.choices(vocabulary, k=150)) for _ in range(count)]


def rows(texts):
    return [
        ["id", "title", "text", "year"],
        *([str(n), text[:60], text, "2024"] for n, text in enumerate(texts)),
    ]


def json_lines(texts):
    header, *body = rows(texts)
    return "".join(json.dumps(dict(zip(header, row, strict=True))) + "\n" for row in body)


def tagged(template):
    return lambda texts: "".join(template.format(*row) for row in rows(texts)[1:])


MAKERS = {
    "txt": "\n\n".join,
    "html": lambda texts: "<meta charset=utf-8>" + "".join(f"<p><b>A</b> {text}</p>" for text in texts),
    "rtf": lambda texts: r"{\rtf1\ansi " + r"\par ".join(texts) + "}",
    "pdf": lambda texts: files.pdf(*("\n".join(re.findall(".{90}", text)) for text in texts)),
    "pgm": lambda texts: files.picture("\n".join(re.findall(".{40}", texts[0])[:10])),
    "docx": lambda texts: files.docx(*texts),
    "pptx": lambda texts: files.pptx(*texts),
    "odt": lambda texts: files.odt("".join(f"<text:p>{text}</text:p>" for text in texts)),
    "eml": lambda texts: files.mail("Subject", "\n".join(texts)),
    "mbox": lambda texts: files.mbox(*(files.mail("Subject", text) for text in texts)),
    "msg": lambda texts: files.msg("Subject", "\n".join(texts), 1252),
    "zip": lambda texts: files.archive({f"{n}.txt": text for n, text in enumerate(texts)}),
    "csv": lambda texts: "".join(",".join(row) + "\n" for row in rows(texts)),
    "xlsx": lambda texts: files.xlsx(data=rows(texts)),
    "jsonl": json_lines,
    "jsonl.gz": lambda texts: gzip.compress(json_lines(texts).encode()),
    "ris": tagged("TY  - JOUR\nID  - {}\nTI  - {}\nAB  - {}\nPY  - {}\nER  - \n"),
    "nbib": tagged("PMID- {}\nTI  - {}\nAB  - {}\nDP  - {}\n\n"),
    "isi": tagged("PT J\nUT {}\nTI {}\nAB {}\nPY {}\nER\n"),
    "bib": tagged("@article{{k{}, title = {{{}}}, abstract = {{{}}}, year = {}}}\n"),
}


def text(data):
    return str(from_bytes(data).best())


def members(path):
    with zipfile.ZipFile(path) as archive:
        return [archive.read(name) for name in archive.namelist()]


def xml_text(path):
    return ["".join(ElementTree.fromstring(part).itertext()) for part in members(path)]


def mail_text(message):
    return [part.get_payload(decode=True).decode() for part in message.walk()]


BARE = {
    "txt": lambda path: text(path.read_bytes()),
    "html": lambda path: LexborHTMLParser(path.read_bytes(), encoding=True).text(),
    "rtf": lambda path: rtf_to_text(path.read_text()),
    "pdf": lambda path: [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)],
    "pgm": lambda path: subprocess.run(
        ["tesseract", path, "stdout"],
        capture_output=True,
        check=True,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
    ),
    "docx": xml_text,
    "pptx": xml_text,
    "odt": xml_text,
    "eml": lambda path: mail_text(email.message_from_bytes(path.read_bytes())),
    "mbox": lambda path: [mail_text(message) for message in mailbox.mbox(path)],
    "msg": lambda path: Message.load(str(path)).body,
    "zip": lambda path: [text(member) for member in members(path)],
    "csv": lambda path: list(csv.DictReader(io.StringIO(text(path.read_bytes())))),
    "xlsx": lambda path: (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    ),
    "jsonl": lambda path: [json.loads(line) for line in text(path.read_bytes()).splitlines()],
    "jsonl.gz": lambda path: [
        json.loads(line) for line in text(gzip.decompress(path.read_bytes())).splitlines()
    ],
    "bib": lambda path: bibtexparser.parse_string(text(path.read_bytes())),
}


def with_docman(path):
    items = list(read(Source(str(path), path, OPTIONS, path.name)))
    assert any(isinstance(item, Record) for item in items), items


def processor_time():
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def time_share(extension, path, count):
    """Milliseconds a file for docman and, if there is one, for the bare library. They take turns."""
    sides = [with_docman, BARE[extension]] if extension in BARE else [with_docman]
    best = [math.inf] * len(sides)
    for _ in range(ROUNDS):
        for side, work in enumerate(sides):
            start = processor_time()
            for _ in range(count):
                work(path)
            best[side] = min(best[side], 1000 * (processor_time() - start) / count)
    return best


def main():
    print(
        "| Format | "
        + " | ".join(f"{size.title()}: kB | Bare ms | docman ms | Ratio" for size in SIZES)
        + " |"
    )
    print("|---" * (1 + 4 * len(SIZES)) + "|")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(CORES, get_context("spawn")) as pool:
        for extension in sys.argv[1:] or MAKERS:
            if extension == "pgm" and not scans.can_recognize():
                continue
            cells = [extension]
            for count, length in SLOW_SIZES.get(extension, SIZES).values():
                content = MAKERS[extension](paragraphs(length))
                path = Path(folder, f"input.{extension}")
                path.write_bytes(content.encode() if isinstance(content, str) else content)
                shares = [pool.submit(time_share, extension, path, count) for _ in range(CORES)]
                ours, *bare = map(statistics.mean, zip(*(share.result() for share in shares), strict=True))
                beside = (
                    [f"{bare[0]:,.2f}", f"{ours:,.2f}", f"{ours / bare[0]:.1f}"]
                    if bare
                    else ["", f"{ours:,.2f}", ""]
                )
                cells += [f"{path.stat().st_size / 1000:,.0f}", *beside]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
