"""A dump as JSON Lines: a header, a line for each record, and a last line that shows it is whole."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from pathlib import Path
from typing import IO, Any, Literal

from pydantic import TypeAdapter, ValidationError

from docman.errors import InputError, NotFoundError
from docman.store.dump.records import KINDS, READABLE_VERSIONS, VERSION, Dump, Label
from docman.text.content import storable
from docman.types.backup import DUMP_FORMAT

# The kind of record that a field refers to. A session goes by the number of its category.
_REFERENCES = {
    **{kind: kind for kind in ("group", "category", "document", "action", "offer")},
    **dict.fromkeys(("session", "best", "runner_up"), "category"),
    "skipped_by": "action",
    "other": "document",
}


def write(dump: Dump, draft: Path, path: Path) -> None:
    """Write the dump into `draft`, compressed if its final name, `path`, says so."""
    with _open(draft, "wt", compressed=_is_compressed(path)) as file:
        file.writelines(json.dumps(line, default=date.isoformat) + "\n" for line in _lines(dump))


def read(path: Path) -> Dump:
    try:
        with _open(path, "rt", compressed=_is_compressed(path)) as file:
            return _parse(file, path)
    except FileNotFoundError:
        raise NotFoundError(f"There is no file {path}. Name one that `docman backup` wrote.") from None
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}. Nothing was applied.") from None


def _is_compressed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _open(path: Path, mode: Literal["rt", "wt"], *, compressed: bool) -> IO[str]:
    encoding = "utf-8-sig" if mode == "rt" else "utf-8"
    if compressed:
        return gzip.open(path, mode, compresslevel=6, encoding=encoding)
    return path.open(mode, encoding=encoding)


def _lines(dump: Dump) -> Iterator[dict[str, Any]]:
    yield {"type": DUMP_FORMAT, "version": VERSION}
    for kind in KINDS:
        yield from ({"type": kind, **record._asdict()} for record in getattr(dump, kind))
    yield {"type": "end"}


def _parse(file: Iterable[str], path: Path) -> Dump:
    lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
    _, first_line = next(lines, (0, ""))
    _check_header(first_line, path)
    reader = _Reader()
    for number, line in lines:
        try:
            fields = json.loads(line)
            if fields == {"type": "end"}:
                if next(lines, None):
                    raise ValueError("more lines follow the end")
                return reader.dump
            reader.add(fields)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {number}: {_fault(error)}. Nothing was applied.") from None
    raise InputError(f"{path} is cut short: its last line is missing. Nothing was applied.")


def _check_header(line: str, path: Path) -> None:
    try:
        header = json.loads(line)
    except (ValueError, RecursionError):
        header = None
    if not isinstance(header, dict) or header.get("type") != DUMP_FORMAT:
        raise InputError(
            f"{path} is not a dump from `docman backup`. For labels in a table, use `docman add --labels`."
        )
    if header.get("version") not in READABLE_VERSIONS:
        raise InputError(f"{path} was written by a newer release of docman. Upgrade docman to apply it.")


def _fault(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{first['loc'][0]}: {first['msg']}"
    return str(error) if type(error) is ValueError else "it is not valid JSON"


class _Reader:
    """Builds a dump record by record. Raises ValueError for a malformed record or a dangling reference."""

    def __init__(self) -> None:
        self.dump = Dump()
        self._adapters = {kind: TypeAdapter(record) for kind, record in KINDS.items()}
        self._seen: dict[str, dict[int, Any]] = {kind: {} for kind in KINDS}
        self._unique: set[tuple[object, ...]] = set()

    def add(self, fields: object) -> None:
        if not isinstance(fields, dict) or (kind := str(fields.pop("type", None))) not in KINDS:
            raise ValueError('it has no known "type"')
        record = self._adapters[kind].validate_python(fields)
        for name, value in zip(record._fields, record, strict=True):
            self._check_field(name, value)
        if kind == "label":
            self._check_label(record)
        if kind == "date":  # a document that takes another's place inherits its date, under the same action
            self._check_unique(kind, record.action, record.document)
        if kind in ("note", "ending"):
            self._check_unique(kind, record.action)
        if "number" in record._fields:
            self._check_unique(kind, record.number)
            self._seen[kind][record.number] = record
        getattr(self.dump, kind).append(record)

    def _check_field(self, name: str, value: Any) -> None:
        if name in _REFERENCES and value is not None and value not in self._seen[_REFERENCES[name]]:
            raise ValueError(f"no earlier line has the {_REFERENCES[name]} {value}")
        if name in ("at", "started_at") and datetime.fromisoformat(value).tzinfo is None:
            raise ValueError(f"the time {value} has no zone")
        if isinstance(value, str) and not value.isascii() and value != storable(value):
            raise ValueError(f"its {name} is not valid text")

    def _check_unique(self, kind: str, *numbers: int) -> None:
        if (kind, numbers) in self._unique:
            raise ValueError(f"it repeats an earlier {kind}")
        self._unique.add((kind, numbers))

    def _check_label(self, label: Label) -> None:
        if label.category is None:
            if label.verdict in ("is", "is not"):
                raise ValueError(f"{label.verdict!r} needs a category")
        elif label.verdict == "none" or self._seen["category"][label.category].group != label.group:
            raise ValueError("its category does not fit its verdict or its group")
