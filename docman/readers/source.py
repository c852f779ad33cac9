"""What readers are given and what they give back."""

import gzip
import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from docman.errors import InputError
from docman.types.files import Cause, Columns, Remark, Skipped

MEGABYTE = 1 << 20


class Unreadable(InputError):
    """Raised by a reader that can get nothing more out of its source."""

    def __init__(self, cause: Cause, detail: str, line: int | None = None) -> None:
        super().__init__(detail)
        self.cause = cause
        self.line = line


@dataclass(frozen=True)
class Options:
    """The limits of the `[add]` settings, and the user's choices for tables."""

    max_file_mb: float
    max_unpacked_mb: float
    max_text_mb: float
    max_nesting: int
    timeout_seconds: float
    ocr_languages: str
    columns: Columns = field(default_factory=Columns)
    label_column: str | None = None
    # Whether a table is one text, as in an attachment, and not a document in each row.
    tables_as_text: bool = False

    def check_size(self, size: int, setting: str, line: int | None = None) -> None:
        """Refuse `size` bytes if that is beyond the limit named `setting`."""
        limit = getattr(self, setting)
        if size > limit * MEGABYTE:
            raise Unreadable(Cause.TOO_LARGE, f"over {limit:g} MB; raise add.{setting} to read it", line)


@dataclass(slots=True)
class Record:
    """One document as a reader found it.

    `line` is where it starts in a file of many records, and None when it is the whole file. `id` is its own
    id, fit to be typed; `key` is any other mark that lasts through edits, such as a DOI or a Message-ID.
    """

    title: str
    text: str
    metadata: dict[str, Any] = field(default_factory=dict)
    id: str | None = None
    key: str = ""
    line: int | None = None
    file: str = ""
    part: str = ""

    def __reduce__(self) -> tuple[Any, ...]:
        # Several times faster than the default, and every record is pickled on its way from a worker.
        return Record, (
            self.title,
            self.text,
            self.metadata,
            self.id,
            self.key,
            self.line,
            self.file,
            self.part,
        )


@dataclass(frozen=True)
class Source:
    """A file on disk, or one held in memory because it came out of another file.

    `file` is the path of the outermost file. `name` is this one's own name, and `part` its path inside
    `file`, such as "letters.zip/a.pdf". `line` is where it starts in a mailbox, and `depth` counts the
    archives and messages around it.
    """

    file: str
    content: "Path | bytes | Gzipped"
    options: Options
    name: str
    part: str = ""
    line: int | None = None
    depth: int = 0
    # The share of `max_unpacked_mb` that is left for whatever lies inside this source.
    unpacking_share: float = 1.0

    @property
    def extension(self) -> str:
        stem, _, extension = self.name.rpartition("/")[2].rpartition(".")
        return extension.lower() if stem else ""

    @property
    def size(self) -> int:
        """The number of bytes, before any unpacking."""
        if isinstance(self.content, Gzipped):
            return self.content.packed.size
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    def open(self) -> BinaryIO:
        """A stream of the bytes, for formats that need not be held whole."""
        if isinstance(self.content, Gzipped):
            return io.BufferedReader(_LimitedGzipStream(self.content.packed))
        return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")

    def read(self, setting: str = "max_file_mb") -> bytes:
        """All the bytes, unless they are beyond the limit named `setting`."""
        self.options.check_size(self.size, setting)
        with self.open() as stream:
            if isinstance(self.content, Gzipped):  # Its size is unknown, so stop one byte past the limit.
                content = stream.read(int(getattr(self.options, setting) * MEGABYTE) + 1)
            else:
                content = stream.read()
        self.options.check_size(len(content), setting)
        return content

    def check_unpacked(self, size: int) -> None:
        """Refuse to unpack `size` bytes if that is beyond this source's share of `max_unpacked_mb`."""
        self.options.check_size(int(size / self.unpacking_share), "max_unpacked_mb")

    def inner(self, name: str, content: "bytes | Gzipped", unpacking_share: float = 1.0) -> "Source":
        """A file that lies inside this one."""
        if self.depth >= self.options.max_nesting:
            detail = f"nested over {self.options.max_nesting} deep; raise add.max_nesting to read it"
            raise Unreadable(Cause.TOO_LARGE, detail)
        return replace(
            self,
            part=self._part_named(name),
            name=name,
            content=content,
            depth=self.depth + 1,
            unpacking_share=self.unpacking_share * unpacking_share,
        )

    def within(self, name: str) -> "Source":
        """This source, with whatever it reports placed in the sheet or member `name`."""
        return replace(self, part=self._part_named(name))

    def _part_named(self, name: str) -> str:
        return f"{self.part}/{name}" if self.part else name

    def skipped(self, cause: Cause, detail: str, line: int | None = None) -> Skipped:
        return Skipped(self.file, self.part, line or self.line, cause, detail)

    def remark(self, message: str) -> Remark:
        return Remark(self.file, self.part, message)


@dataclass(frozen=True)
class Gzipped:
    """Content that is unpacked as it is read."""

    packed: Source


class _LimitedGzipStream(io.RawIOBase):
    """gzip declares no size that can be trusted, so the limit is checked as the bytes come."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._packed = source.open()
        self._stream = gzip.GzipFile(fileobj=self._packed)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        self._source.check_unpacked(self._stream.tell())
        return count

    def close(self) -> None:
        self._packed.close()
        super().close()


@dataclass(frozen=True)
class Piece:
    """Work that a reader puts off, so that the pieces of one large file can go to several workers.

    `reader` must be picklable; it is called with `source`.
    """

    source: Source
    reader: "Reader"
    size: int
    # Whether the reader is sure neither to crash nor to hang, and so needs no worker process.
    harmless: bool = False


Item: TypeAlias = Record | Skipped | Remark | Piece
Reader: TypeAlias = Callable[[Source], Iterable[Item]]
