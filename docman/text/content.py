"""A document's content as it is stored and compared."""

from hashlib import blake2b


def storable(text: str) -> str:
    """Text without the lone surrogates and NULs that SQLite refuses or stops at."""
    if not text.isascii():
        text = text.encode(errors="replace").decode()
    return text.replace("\0", " ")


def content_hash(title: str, text: str) -> str:
    """The same for exact copies, and part of the stored format."""
    return blake2b(f"{storable(title)}\0{storable(text)}".encode(), digest_size=12).hexdigest()
