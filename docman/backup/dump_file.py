"""A dump as JSON Lines: a header, a line for each record, and a last line that shows it is whole."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import IO, Any, Literal

from pydantic import TypeAdapter, ValidationError

from docman.errors import InputError, NotFoundError
from docman.store.dump.records import KINDS, VERSION, Dump, Label
from docman.text.content import storable
from docman.types.backup import DUMP_FORMAT

# The kind of record that a field refers to. A session goes by the number of its category.
_REFERENCES = {
    **{kind: kind for kind in ("group", "category", "document", "action", "offer")},
    **dict.fromkeys(("session", "best", "runner_up"), "category"),
    "skipped_by": "action",
}


def write(dump: Dump, draft: Path, path: Path) -> None:
    """Write into `draft` what is to become `path`."""
    with _open(draft, "wt", packed=_is_packed(path)) as file:
        file.writelines(json.dumps(line) + "\n" for line in _lines(dump))


def read(path: Path) -> Dump:
    try:
        with _open(path, "rt", packed=_is_packed(path)) as file:
            return _parse(file, path)
    except FileNotFoundError:
        raise NotFoundError(f"There is no file {path}. Name one that `docman backup` wrote.") from None
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}. Nothing was applied.") from None


def _is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _open(path: Path, mode: Literal["rt", "wt"], *, packed: bool) -> IO[str]:
    encoding = "utf-8-sig" if mode == "rt" else "utf-8"
    return gzip.open(path, mode, 6, encoding) if packed else path.open(mode, encoding=encoding)


def _lines(dump: Dump) -> Iterator[dict[str, Any]]:
    yield {"type": DUMP_FORMAT, "version": VERSION}
    for kind in KINDS:
        yield from ({"type": kind, **record._asdict()} for record in getattr(dump, kind))
    yield {"type": "end"}


def _parse(file: Iterable[str], path: Path) -> Dump:
    lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
    _check_header(next(lines, (0, ""))[1], path)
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
    if header.get("version") != VERSION:
        raise InputError(f"{path} was written by a newer release of docman. Upgrade docman to apply it.")


def _fault(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{first['loc'][0]}: {first['msg']}"
    return str(error) if type(error) is ValueError else "it is not valid JSON"


class _Reader:
    """Takes records one by one, and refuses those that the store could not make sense of."""

    def __init__(self) -> None:
        self.dump = Dump()
        self._adapters = {kind: TypeAdapter(record) for kind, record in KINDS.items()}
        self._seen: dict[str, dict[int, Any]] = {kind: {} for kind in KINDS}
        self._single: set[tuple[object, ...]] = set()

    def add(self, fields: object) -> None:
        if not isinstance(fields, dict) or (kind := str(fields.pop("type", None))) not in KINDS:
            raise ValueError('it has no known "type"')
        record = self._adapters[kind].validate_python(fields)
        for name, value in zip(record._fields, record, strict=True):
            if name in _REFERENCES and value is not None and value not in self._seen[_REFERENCES[name]]:
                raise ValueError(f"no earlier line has the {_REFERENCES[name]} {value}")
            if name.endswith("at") and datetime.fromisoformat(value).tzinfo is None:
                raise ValueError(f"the time {value} has no zone")
            if isinstance(value, str) and not value.isascii() and value != storable(value):
                raise ValueError(f"its {name} is not valid text")
        if kind == "label":
            self._check_label(record)
        if kind in ("note", "ending"):
            self._check_single(kind, record.action)
        if "number" in record._fields:
            self._check_single(kind, record.number)
            self._seen[kind][record.number] = record
        getattr(self.dump, kind).append(record)

    def _check_single(self, kind: str, number: int) -> None:
        if (kind, number) in self._single:
            raise ValueError(f"it repeats an earlier {kind}")
        self._single.add((kind, number))

    def _check_label(self, label: Label) -> None:
        if label.category is None:
            if label.verdict in ("is", "is not"):
                raise ValueError(f"{label.verdict!r} needs a category")
        elif label.verdict == "none" or self._seen["category"][label.category].group != label.group:
            raise ValueError("its category does not fit its verdict or its group")
