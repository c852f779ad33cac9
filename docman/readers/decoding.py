"""Bytes to text."""

import io
import math
import re
from collections.abc import Iterator
from functools import partial

from charset_normalizer import CharsetMatch, from_bytes

from docman.readers.source import MEGABYTE, Source, Unreadable
from docman.types.files import Cause

_SAMPLE_BYTES = 4 * MEGABYTE
_START = 1024
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def decode(data: bytes) -> str:
    return plain_line_ends(str(_match(data)))


def plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _match(data: bytes) -> CharsetMatch:
    # Left to itself, the library turns down valid UTF-8 that mixes scripts or mentions another charset.
    matches = from_bytes(data, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: match.encoding != "utf_8")
    start = str(match)[:_START]
    controls = _CONTROLS.findall(start)
    # Old text may be full of one or two control codes, such as the backspaces that underline.
    if len(set(controls)) > 5 or ("\0" in controls and len(controls) > 2 + len(start) // 50):
        raise Unreadable(Cause.UNSUPPORTED, "it holds binary data, not text")
    return match


def _whole_characters(sample: bytes) -> bytes:
    """Cut before a byte that is inside a character in no common encoding."""
    ends = range((len(sample) - 1) // 4 * 4, 0, -4)
    return sample[: next((end for end in ends if sample[end] < ord("0")), len(sample))]


def lines_of(source: Source) -> Iterator[str]:
    """The lines of a source of any size, in the encoding that its start shows."""
    limit = int(source.options.max_text_mb * MEGABYTE)
    with source.open() as stream:
        sample = stream.read(_SAMPLE_BYTES)
        match = _match(_whole_characters(sample) if len(sample) == _SAMPLE_BYTES else sample)
        stream.seek(0)
        # A start that is ASCII alone may go on as UTF-8.
        text = io.TextIOWrapper(stream, "utf_8" if match.encoding == "ascii" else match.encoding, "replace")
        for number, line in enumerate(iter(partial(text.readline, limit + 1), ""), 1):
            if len(line) > limit:
                source.options.check_size(len(line), "max_text_mb", number)
            yield line.removeprefix("\ufeff")  # Files that were joined have a byte-order mark each.
