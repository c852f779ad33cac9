"""A document's content as it is stored and compared."""

import re
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any

_ADDRESS = re.compile(r"""[^\s<>,;"'()\[\]@]{1,64}@[\w.-]+""")


def storable(text: str) -> str:
    """Text without the lone surrogates and NULs that SQLite refuses or stops at."""
    if not text.isascii():
        text = text.encode(errors="replace").decode()
    return text.replace("\0", " ")


def content_hash(title: str, text: str, metadata: Mapping[str, Any] | None = None) -> str:
    """The same for exact copies, and part of the stored format: a hash of the words, then any of the context."""
    of_text = blake2b(f"{storable(title)}\0{storable(text)}".encode(), digest_size=12).hexdigest()
    return of_text + context_suffix(metadata, has_text=bool(text)) if metadata else of_text


def context_suffix(metadata: Mapping[str, Any], *, has_text: bool) -> str:
    """A hash of what makes the same words another document, or nothing if there is no such thing.

    "Approved." is another message between other people or on another day. And many papers without an
    abstract are called "Erratum".
    """
    if metadata.get("from") or metadata.get("to"):
        context = [
            *(_people(metadata.get(name)) for name in ("from", "to", "cc")),
            str(metadata.get("date"))[:10],
        ]
    elif not has_text and metadata.get("doi"):
        context = [str(metadata["doi"]).lower()]
    else:
        return ""
    return "-" + blake2b(storable("\n".join(context)).encode(), digest_size=4).hexdigest()


def _people(field: object) -> str:
    """Addresses if there are any, since mail programs write the names beside them in different ways."""
    text = " ".join(map(str, field)) if isinstance(field, list | tuple) else str(field or "")
    return " ".join(sorted(set(_ADDRESS.findall(text.lower())))) or text


def text_hash(content: str) -> str:
    """The part of a content hash that covers the title and the text."""
    return content.partition("-")[0]


def contexts_differ(one: str, other: str) -> bool:
    """Whether two content hashes both have a context, and not the same."""
    first, second = one.partition("-")[2], other.partition("-")[2]
    return bool(first and second) and first != second
