"""Bytes to text."""

import io
import math
import re
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO, TextIO

from charset_normalizer import from_bytes

from docman.readers.source import MEGABYTE, Source, Unreadable
from docman.types.files import Cause

_SAMPLE_BYTES = 4 * MEGABYTE
_START = 1024
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def decode(data: bytes) -> str:
    with text_stream(io.BytesIO(data), len(data) + 1) as stream:
        return stream.read()


def text_stream(stream: BinaryIO, sample_bytes: int = _SAMPLE_BYTES) -> TextIO:
    """The stream as text with plain line ends, in the encoding that its start shows."""
    sample = stream.read(sample_bytes)
    stream.seek(0)
    if len(sample) == sample_bytes:
        sample = _whole_characters(sample)
    # Left to itself, the library turns down valid UTF-8 that mixes scripts, or that mentions another charset.
    matches = from_bytes(sample, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: match.encoding != "utf_8")
    start = str(match)[:_START]
    if len(_CONTROLS.findall(start)) > 2 + len(start) // 50:
        stream.close()
        raise Unreadable(Cause.UNSUPPORTED, "it holds binary data, not text")
    # UTF-8 includes ASCII, and may follow a start that is ASCII alone.
    encoding = "utf_8_sig" if match.encoding in ("ascii", "utf_8") else match.encoding
    return io.TextIOWrapper(stream, encoding, errors="replace")


def _whole_characters(sample: bytes) -> bytes:
    """Cut before a byte that is inside a character in no common encoding."""
    ends = range((len(sample) - 1) // 4 * 4, 0, -4)
    return sample[: next((end for end in ends if sample[end] < ord("0")), len(sample))]


def lines_of(source: Source) -> Iterator[str]:
    """The lines of a source of any size. None is longer than the limit on one document."""
    limit = int(source.options.max_text_mb * MEGABYTE)
    with text_stream(source.open()) as stream:
        for number, line in enumerate(iter(partial(stream.readline, limit + 1), ""), 1):
            if len(line) > limit:
                source.options.check_size(len(line), "max_text_mb", number)
            yield line
