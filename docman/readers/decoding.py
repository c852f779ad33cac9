"""Bytes to text."""

import codecs
import io
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any

from charset_normalizer import CharsetMatches, from_bytes

from docman.readers.source import MEGABYTE, Source, Unreadable
from docman.types.files import Cause

_SAMPLE_BYTES = 4 * MEGABYTE
_CHECKED_CHARACTERS = 1024
_WIDE_ENCODINGS = ["utf_16", "utf_16_be", "utf_16_le", "utf_32", "utf_32_be", "utf_32_le"]
# Differences in the library's two scores that say nothing.
_CHAOS_TIE, _COHERENCE_TIE = 0.01, 0.02
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
# What stands above and below a table that was copied from a chat or a README.
CODE_FENCE = re.compile(r"\s*(?:```+|~~~+) ?\w*\s*")


def decode(data: bytes, refuse_binary: bool = True) -> str:
    text = data.decode(_encoding_of(data), "replace").removeprefix("\ufeff")
    if refuse_binary:
        _refuse_binary(text)
    return plain_line_ends(text)


def is_text(head: bytes) -> bool:
    """Whether a file that starts with `head` is text in some encoding."""
    start = _whole_characters(head)
    return not _is_binary(start.decode(_encoding_of(start), "replace"))


def plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def without_opening_fence(lines: list[str]) -> list[str]:
    """The first lines of a table, with a blank one in place of a code fence, so that they keep their numbers."""
    at = next((at for at, line in enumerate(lines) if line.strip()), None)
    if at is None or not CODE_FENCE.fullmatch(lines[at]):
        return lines
    return [*lines[:at], "\n", *lines[at + 1 :]]


def _encoding_of(data: bytes) -> str:
    """The likeliest encoding, which is UTF-8 whenever the data is valid UTF-8."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data[:_CHECKED_CHARACTERS]:
        return min(_matches(data), key=lambda match: match.encoding != "utf_8").encoding
    with suppress(UnicodeDecodeError):
        data.decode()
        return "utf_8"
    # The library looks at a few places only, so it is given the lines that differ between encodings.
    sample = b"\n".join(line for line in data.split(b"\n") if not line.isascii())
    best = _matches(sample, cp_exclusion=_WIDE_ENCODINGS)[0]
    # A few accents fit a dozen code pages equally well. The commonest then wins.
    for western in _matches(sample, cp_isolation=["cp1252"]):
        is_tie = (
            western.chaos <= best.chaos + _CHAOS_TIE and western.coherence >= best.coherence - _COHERENCE_TIE
        )
        if is_tie:
            return "cp1252"
    return best.encoding


def _matches(data: bytes, **choices: Any) -> CharsetMatches:
    # By default, the library turns down text that mixes scripts or mentions another charset.
    return from_bytes(data, threshold=math.inf, preemptive_behaviour=False, **choices)


def _refuse_binary(text: str) -> None:
    if _is_binary(text):
        raise Unreadable(Cause.UNSUPPORTED, "it holds binary data, not text")


def _is_binary(text: str) -> bool:
    start = text[:_CHECKED_CHARACTERS]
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
    """The lines of a source of any size."""
    with source.open() as stream:
        sample = stream.read(_SAMPLE_BYTES)
        sample = _whole_characters(sample) if len(sample) == _SAMPLE_BYTES else sample
        encoding = _encoding_of(sample)
        _refuse_binary(sample[: 4 * _CHECKED_CHARACTERS].decode(encoding, "replace"))
        stream.seek(0)
        if encoding == "utf_8":
            text = io.TextIOWrapper(stream, "utf_8", "surrogateescape")
            yield from _with_late_encoding(_limited_lines(text, source))
        else:
            yield from _limited_lines(io.TextIOWrapper(stream, encoding, "replace"), source)


def _limited_lines(text: io.TextIOWrapper, source: Source) -> Iterator[str]:
    limit = int(source.options.max_text_mb * MEGABYTE)
    for number, line in enumerate(iter(partial(text.readline, limit + 1), ""), 1):
        if len(line) > limit:
            source.options.check_size(len(line), "max_text_mb", number)
        yield line.removeprefix("\ufeff")  # Files that were joined have a byte-order mark each.


def _with_late_encoding(lines: Iterator[str]) -> Iterator[str]:
    """The first accent of an 8-bit file may come after the sample. Its encoding is then told from there."""
    for line in lines:
        if not _is_utf8(line):
            break
        yield line
    else:
        return
    ahead, size = [line], 0
    while size < _SAMPLE_BYTES and (line := next(lines, "")):
        ahead.append(line)
        size += len(line)
    encoding = _encoding_of(b"".join(_as_bytes(line) for line in ahead if not _is_utf8(line)))
    for line in chain(ahead, lines):
        yield line if _is_utf8(line) else _as_bytes(line).decode(encoding, "replace")


def _is_utf8(line: str) -> bool:
    return line.isascii() or not _ESCAPED_BYTE.search(line)


def _as_bytes(line: str) -> bytes:
    return line.encode("utf_8", "surrogateescape")
