"""Plain text, Markdown, HTML, RTF and XML."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import ParseError, fromstring

from docman.readers.decoding import decode
from docman.readers.fields import Fields
from docman.readers.source import Record, Source, Unreadable
from docman.types.files import Cause

_FRONT_MATTER = re.compile(r"---\n((?:\w[\w -]*:.*\n(?:[ -].*\n)*)+)---\n")
_FRONT_FIELD = re.compile(r"^(\w[\w -]*): *[\"']?(.*?)[\"']?$", re.MULTILINE)
_UNSEEN = ["script", "style", "template", "noscript", "svg", "title", "iframe"]
_BLOCKS = (
    "p,div,br,li,tr,h1,h2,h3,h4,h5,h6,dt,dd,pre,blockquote,section,article,header,footer,nav,aside,"
    "caption,figcaption,option,hr,address,td,th,button"
)
_RTF_PICTURE = re.compile(r"(?<=\s)[0-9a-f]{64}[0-9a-f\s]{512,}(?=\})")


def read_text(source: Source) -> Iterator[Record]:
    text = decode(source.read("max_text_mb"))
    front = _FRONT_MATTER.match(text) if source.extension in ("md", "markdown") else None
    metadata = Fields().metadata(_FRONT_FIELD.findall(front[1])) if front else {}
    yield Record(str(metadata.pop("title", "")), text, metadata)


def read_html(source: Source) -> Iterator[Record]:
    data = source.read()
    yield Record(*html_title_and_text(data if b"charset" in data[:1024].lower() else decode(data)))


def html_title_and_text(html: str | bytes) -> tuple[str, str]:
    """What a browser would show, a block on each line."""
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(html, encoding=True)
    heading = tree.css_first("head > title")
    title = heading.text() if heading else ""
    tree.strip_tags(_UNSEEN, recursive=True)
    # Blocks part words and inline tags do not. A form feed marks them, since line ends mean nothing here.
    for block in tree.css(_BLOCKS):
        mark = " " if block.tag in ("td", "th") else "\f"
        block.insert_before(mark)
        block.insert_after(mark)
    text = tree.body.text() if tree.body else ""
    for space in "\n\r\t\xa0":
        text = text.replace(space, " ")
    while "  " in text:
        text = text.replace("  ", " ")
    return title, "\n".join(filter(None, map(str.strip, text.split("\f"))))


def read_rtf(source: Source) -> Iterator[Record]:
    yield Record("", rtf_text(source.read()))


def rtf_text(data: bytes) -> str:
    from striprtf.striprtf import rtf_to_text

    markup = data.decode("latin-1").rstrip("\0")
    if not markup.lstrip("\xef\xbb\xbf \r\n").startswith("{\\rtf"):
        raise Unreadable(Cause.DAMAGED, "it does not start as an RTF file does")
    # The parser goes a character at a time, and pictures are most of many files.
    text: str = rtf_to_text(_RTF_PICTURE.sub("", markup), errors="replace")  # type: ignore[no-untyped-call]
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def read_xml(source: Source) -> Iterator[Record]:
    """The values in an XML file of no known kind, such as an electronic invoice, one on each line."""
    data = source.read("max_text_mb")
    try:
        root = fromstring(data)
    except (ParseError, ValueError):  # Fragments and unusual encodings are still text.
        yield Record("", decode(data))
        return
    values = "\n".join(filter(None, map(str.strip, root.itertext())))
    yield Record("", values or decode(data))  # Some kinds keep every value in attributes.
