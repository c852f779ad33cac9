"""Hand messages over whole, with their attachments, as the mail files that they were read from hold them."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from email.parser import BytesHeaderParser
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import NamedTuple

from docman.errors import InputError
from docman.exporting.names import Names
from docman.exporting.rows import TASK
from docman.readers.originals import find_messages
from docman.readers.source import Options, Record, Source
from docman.store import documents, sources
from docman.types.documents import Document
from docman.workspace import Workspace

_FROM_LINE = re.compile(rb"^(>*From )", re.MULTILINE)


class Message(NamedTuple):
    key: int
    document: Document
    data: bytes


Writer = Callable[[Path, Iterable[Message]], set[int]]  # returns the keys of the messages written


def messages(workspace: Workspace, keys: list[int]) -> Iterator[Message]:
    """Those of these documents that are messages and are still in their files. Each file is read once."""
    limits = asdict(workspace.config.add)
    del limits["workers"]
    by_file: defaultdict[Path, list[int]] = defaultdict(list)
    with workspace.database.read() as db:
        origins = sources.origins(db, keys)
    for key in sorted(origins):
        by_file[Path(origins[key].path)].append(key)

    for done, (path, in_file) in enumerate(by_file.items()):
        workspace.progress(TASK, done, len(by_file))
        if origins[in_file[0]].file():
            with workspace.database.read() as db:
                stored = list(documents.whole(db, in_file).items())
            wanted = [
                Record(one.title, one.text, dict(one.metadata), part=origins[key].part) for key, one in stored
            ]
            for index, data in find_messages(Source(str(path), path, Options(**limits), path.name), wanted):
                yield Message(*stored[index], data)
    workspace.progress(TASK, len(by_file), len(by_file))


def file_stem(document: Document) -> str:
    return f"{document.metadata.get('date', '')} {document.title or document.id}".strip()


def write_folder(path: Path, found: Iterable[Message]) -> set[int]:
    path.mkdir()
    names, written = Names(), set()
    for key, document, data in found:
        (path / names.take(file_stem(document), ".eml")).write_bytes(data)
        written.add(key)
    return written


def write_one(path: Path, found: Iterable[Message]) -> set[int]:
    written: set[int] = set()
    for key, _, data in found:
        if written:
            raise InputError(
                "An .eml file holds one message, and there are more. Export to .mbox, or give --eml."
            )
        path.write_bytes(data)
        written.add(key)
    return written


def write_mbox(path: Path, found: Iterable[Message]) -> set[int]:
    """In the variant mboxrd, whose quoting can be undone exactly. That of Python's `mailbox` cannot."""
    written = set()
    with path.open("wb") as file:
        for key, _, data in found:
            file.write(f"From MAILER-DAEMON {time.asctime(_sent(data))}\n".encode())
            file.write(_FROM_LINE.sub(rb">\1", data))
            file.write(b"\n" if data.endswith(b"\n") else b"\n\n")
            written.add(key)
    return written


def _sent(data: bytes) -> time.struct_time:
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(str(BytesHeaderParser().parsebytes(data)["date"])).utctimetuple()
    return time.gmtime(0)
