"""Decodes mail as mail programs really write it, which is often not as the standards say."""

import base64
import codecs
import re
from collections.abc import Iterator
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32

import webencodings

from docman.readers.decoding import decode, plain_line_ends
from docman.readers.markup import html_title_and_text

_HEADER_NAME = re.compile(rb"([!-9;-~]+)[ \t]*:")
_EMPTY_LINE = re.compile(rb"\n\r?\n")
# Apple Mail writes the message's length before it, and a property list after it.
_APPLE_LENGTH = re.compile(rb"(\d+) *\n")
_ENCODED_WORD = r"=\?[^?\s]+\?[bq]\?[^?]*\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(?:\s*{_ENCODED_WORD})*", re.IGNORECASE)
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")
# A plain part no longer than this often only says "view this message as HTML".
_MAX_STUB_BYTES = 300
# Mail programs use these supersets under the name of the smaller character set.
_SUPERSETS = {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext"}
# A declared charset stands if no more than this share of the characters beyond ASCII are invalid in it.
_MAX_INVALID_SHARE = 0.2


class _RawHeaders(Compat32):
    """Leaves 8-bit headers for `header_text` to decode, where the standard policy replaces their bytes."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        if name.lower() == "content-transfer-encoding":
            # The library takes "base64 " or "base64;" for an unknown encoding.
            token = re.search(r"[\w-]+", value)
            return token[0] if token else ""
        return value


def bare_message(data: bytes) -> bytes:
    """A message without what a file may hold around it."""
    data = data.removeprefix(codecs.BOM_UTF8).lstrip()
    if length := _APPLE_LENGTH.match(data):
        return data[length.end() : length.end() + int(length[1])]
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace").encode()
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    return data.partition(b"\n")[2] if data.startswith(b"From ") and not _HEADER_NAME.match(data) else data


def parse(data: bytes) -> Message:
    return message_from_bytes(_with_mended_headers(bare_message(data)), policy=_RawHeaders())


def _with_mended_headers(data: bytes) -> bytes:
    """The parser ends the headers at the first odd line, such as a wrapped one that is not indented."""
    gap = _EMPTY_LINE.search(data)
    end = gap.start() if gap else len(data)
    lines = data[:end].split(b"\n")
    names = [_HEADER_NAME.match(line) for line in lines]
    if not gap or not names[0]:
        return data
    last_header = max(index for index, name in enumerate(names) if name)
    for index, name in enumerate(names[: last_header + 1]):
        line = lines[index].replace(b"\r", b" ")
        lines[index] = name[1] + b":" + line[name.end() :] if name else b" " + line
    return b"\n".join(lines) + data[end:]


def header_text(value: str, charset: str | None = None) -> str:
    """A header or file name as one line of text. `charset` is a guess for bytes that are not UTF-8."""
    if not value.isascii():
        raw = value.encode("utf-8", "surrogateescape")
        try:
            value = raw.decode()
        except UnicodeDecodeError:
            value = to_text(raw, charset)
    if "=?" in value:
        value = _ENCODED_WORDS.sub(_decode_words, " ".join(value.split()))
    return " ".join(_CONTROLS.sub("", value).split())


def _decode_words(words: re.Match[str]) -> str:
    """RFC 2047. Neighbouring words are decoded together, since a character may be split between them."""
    try:
        chunks = decode_header(words[0])
    except HeaderParseError:
        return words[0]
    return "".join(
        chunk if isinstance(chunk, str) else to_text(chunk, charset and charset.partition("*")[0])
        for chunk, charset in chunks
    )


def to_text(data: bytes, charset: str | None) -> str:
    """`data` in its declared charset, or in a detected one if that is missing, unknown or wrong."""
    for codec in _codecs_for(charset or ("iso-2022-jp" if b"\x1b$B" in data else "utf-8")):
        try:
            text = data.decode(codec, "replace")
        except (LookupError, ValueError):
            continue
        invalid = text.count("\ufffd")
        if not invalid or invalid <= _MAX_INVALID_SHARE * (len(text) - len(text.encode("ascii", "ignore"))):
            return text
    return decode(data, refuse_binary=False)


def _codecs_for(label: str) -> list[str]:
    """Labels mean what they mean to a browser: "ks_c_5601-1987" is cp949, and "iso-8859-1" is cp1252."""
    encoding = webencodings.lookup(label)
    if encoding is None or encoding.name == "replacement" or encoding.name.startswith("utf-16"):
        return [label]
    if encoding.name == "windows-1252":  # Many programs declare this, or ASCII, whatever they send.
        return ["utf-8"] if "ascii" in label else ["utf-8", "cp1252"]
    return [_SUPERSETS.get(encoding.name, encoding.codec_info.name)]


def shown_parts(message: Message) -> Iterator[Message]:
    """The parts that a mail program would show or list, with one of each set of alternatives."""
    kind = message.get_content_type()
    if not kind.startswith("multipart/") or kind == "multipart/encrypted":
        yield message
        return
    if not message.is_multipart():  # Its boundary is missing, so all there is to show is the text.
        message.set_type("text/plain")
        yield message
        return
    children = _children(message)
    if kind == "multipart/alternative" and children:
        # Alternatives go from the plainest to the richest.
        shown = [child for child in children if child.get_content_type() != "text/calendar"] or children
        plainest, richest = shown[0], shown[-1]
        if len(content(plainest).strip()) > _MAX_STUB_BYTES or not content(richest).strip():
            yield from shown_parts(plainest)
            if richest is not plainest:  # Apple Mail puts attachments inside the richest alone.
                yield from (part for part in shown_parts(richest) if part.get_filename())
            return
        children = [richest]
    for child in children:
        yield from shown_parts(child)


def _children(part: Message) -> list[Message]:
    return [child for child in part.get_payload() if isinstance(child, Message)]


def content(part: Message) -> bytes:
    """A part's bytes, without their transfer encoding."""
    if not part.is_multipart():
        payload = part.get_payload(decode=True)
        return payload if isinstance(payload, bytes) else b""
    inner = b"\n".join(child.as_bytes() for child in _children(part))
    is_encoded = part.get("content-transfer-encoding", "").lower() == "base64"
    if is_encoded and part.get_content_maintype() == "message" and b":" not in inner:
        return base64.b64decode(inner + b"==")
    return inner


def body_text(part: Message) -> str:
    """The text of a text/plain or text/html part."""
    data, charset = content(part), part.get_content_charset()
    if part.get_content_subtype() == "html":
        declared = re.search(rb"""<meta[^>]+charset=["']?([\w-]+)""", data[:2000], re.IGNORECASE)
        text = html_title_and_text(to_text(data, charset or (declared[1].decode() if declared else None)))[1]
    else:
        text = plain_line_ends(to_text(data, charset))
        if str(part.get_param("format")).lower() == "flowed":
            text = _unflowed(text, deletes_space=str(part.get_param("delsp")).lower() == "yes")
    return _CONTROLS.sub("", text)


def _unflowed(text: str, deletes_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next, if that is quoted as deeply."""
    pieces, open_depth = [], None
    for line in text.split("\n"):
        unquoted = line.lstrip(">")
        depth = len(line) - len(unquoted)
        words = unquoted.removeprefix(" ")
        if depth != open_depth:
            pieces.append("\n" + (">" * depth + " " if depth else ""))
        goes_on = words.endswith(" ") and words != "-- "
        pieces.append(words[:-1] if goes_on and deletes_space else words)
        open_depth = depth if goes_on else None
    return "".join(pieces).removeprefix("\n")
