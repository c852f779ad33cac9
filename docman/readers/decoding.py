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
_CHECKED_CHARACTERS = 1024
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def decode(data: bytes) -> str:
    return plain_line_ends(str(_detect(data)))


def plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _detect(data: bytes) -> CharsetMatch:
    """The likeliest encoding, which is UTF-8 whenever the data is valid UTF-8."""
    # By default, the library turns down valid UTF-8 that mixes scripts or mentions another charset.
    matches = from_bytes(data, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: match.encoding != "utf_8")
    if _is_binary(str(match)[:_CHECKED_CHARACTERS]):
        raise Unreadable(Cause.UNSUPPORTED, "it holds binary data, not text")
    return match


def _is_binary(start: str) -> bool:
    controls = _CONTROLS.findall(start)
    # Old text may be full of one or two control codes, such as the backspaces that underline.
    has_many_kinds = len(set(controls)) > 5
    has_many_with_nul = "\0" in controls and len(controls) > 2 + len(start) // 50
    return has_many_kinds or has_many_with_nul


def _whole_characters(sample: bytes) -> bytes:
    """`sample` without a last character that may have been cut in half.

    In no common encoding is a byte below "0", at a multiple of four, the later part of a character.
    """
    last_multiple_of_four = (len(sample) - 1) // 4 * 4
    for end in range(last_multiple_of_four, 0, -4):
        if sample[end] < ord("0"):
            return sample[:end]
    return sample


def lines_of(source: Source) -> Iterator[str]:
    """The lines of a source of any size, in the encoding that its start shows."""
    limit = int(source.options.max_text_mb * MEGABYTE)
    with source.open() as stream:
        sample = stream.read(_SAMPLE_BYTES)
        match = _detect(_whole_characters(sample) if len(sample) == _SAMPLE_BYTES else sample)
        stream.seek(0)
        # A start that is ASCII alone may go on as UTF-8.
        text = io.TextIOWrapper(stream, "utf_8" if match.encoding == "ascii" else match.encoding, "replace")
        for number, line in enumerate(iter(partial(text.readline, limit + 1), ""), 1):
            if len(line) > limit:
                source.options.check_size(len(line), "max_text_mb", number)
            yield line.removeprefix("\ufeff")  # Files that were joined have a byte-order mark each.
