"""EPUB books: web pages in a ZIP archive, with a package file that gives their order."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from docman.readers.decoding import decode
from docman.readers.fields import Fields, iso_date
from docman.readers.markup import html_title_and_text
from docman.readers.office import Package
from docman.readers.source import Record, Source, Unreadable
from docman.types.files import Cause

_ENCRYPTION = "META-INF/encryption.xml"
# Legal in XHTML, but an HTML parser takes all that follows for the element's content.
_SELF_CLOSED = re.compile(r"<(title|script|style|iframe|textarea)\b[^<>]*/>", re.IGNORECASE)


def read(source: Source) -> Iterator[Record]:
    book = Package(source)
    root_file = book.xml("META-INF/container.xml").find(".//{*}rootfile")
    if root_file is None:
        raise Unreadable(Cause.DAMAGED, "it names no package file")
    package_name = root_file.attrib["full-path"]
    package = book.xml(package_name)
    paths = {
        item.get("id"): posixpath.normpath(posixpath.join(posixpath.dirname(package_name), unquote(href)))
        for item in package.iterfind(".//{*}manifest/{*}item")
        if (href := item.get("href")) and "html" in item.get("media-type", "html")
    }
    order = [entry.get("idref") for entry in package.iterfind(".//{*}spine/{*}itemref")]
    chapters = [paths[id] for id in order if id in paths]
    if _encrypted_paths(book).intersection(chapters):
        raise Unreadable(Cause.ENCRYPTED, "it is locked with DRM")
    texts = [html_title_and_text(_SELF_CLOSED.sub("", decode(book.read(name))))[1] for name in chapters]

    def described(name: str) -> list[str]:
        return [element.text or "" for element in package.iterfind(f".//{{*}}metadata//{{*}}{name}")]

    metadata = {
        "authors": described("creator"),
        "keywords": described("subject"),
        "publisher": " ".join(described("publisher")),
        "date": iso_date(next(iter(described("date")), "")),
    }
    title = next(iter(described("title")), "")
    yield Record(title, "\n\n".join(filter(None, texts)), Fields().metadata(metadata.items()))


def _encrypted_paths(book: Package) -> set[str]:
    """Books without DRM list their obfuscated fonts here, too."""
    if _ENCRYPTION not in book.names:
        return set()
    return {unquote(one.get("URI", "")) for one in book.xml(_ENCRYPTION).iterfind(".//{*}CipherReference")}
