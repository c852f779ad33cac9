"""DOCX, PPTX and ODT, which are XML files in a ZIP archive, and the older DOC."""

import io
import posixpath
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring
from zipfile import BadZipFile, ZipFile

from docman.readers.fields import Fields
from docman.readers.formats import OLE_SIGNATURE
from docman.readers.source import Record, Source, Unreadable
from docman.types.files import Cause

_WORD_EXTRAS = re.compile(r"word/(footnotes|endnotes|comments|header\d*|footer\d*)\.xml")
_BREAKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
_ODT_BREAKS = {"p": "\n", "h": "\n", "line-break": "\n", "tab": "\t", "s": " ", "note-citation": " "}
_PROPERTIES = {"title": "title", "creator": "authors", "created": "created", "creation-date": "created"}
_PASSWORD = "it needs a password; save a copy without one"


def refuse_encrypted(data: bytes) -> None:
    if data.startswith(OLE_SIGNATURE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise Unreadable(Cause.ENCRYPTED, _PASSWORD)


class Package:
    """The ZIP archive of an office file. Its members are called parts."""

    def __init__(self, source: Source) -> None:
        data = source.read()
        refuse_encrypted(data)
        if data.startswith(OLE_SIGNATURE):
            detail = f"it is in the old binary format; open it and save it as {source.extension.upper()}"
            raise Unreadable(Cause.UNSUPPORTED, detail)
        try:
            self._archive = ZipFile(io.BytesIO(data))
        except BadZipFile:
            raise Unreadable(Cause.DAMAGED, f"it is not a complete {source.extension.upper()} file") from None
        self.names = set(self._archive.namelist())
        self._options = source.options
        self._unpacked = 0

    def read(self, name: str) -> bytes:
        if name not in self.names:
            raise Unreadable(Cause.DAMAGED, f"its part {name} is missing")
        self._unpacked += self._archive.getinfo(name).file_size
        self._options.check_size(self._unpacked, "max_text_mb")
        return self._archive.read(name)

    def xml(self, name: str) -> Element:
        return fromstring(self.read(name))

    def links(self, name: str, kind: str) -> dict[str, str]:
        """The parts of one kind that the part `name` refers to, by the id of the reference."""
        folder, base = posixpath.split(name)
        relationships = posixpath.join(folder, "_rels", f"{base}.rels")
        if relationships not in self.names:
            return {}
        targets = {}
        for link in self.xml(relationships):
            if link.attrib["Type"].endswith(f"/{kind}"):
                target = posixpath.normpath(posixpath.join(folder, link.attrib["Target"]))
                targets[link.attrib["Id"]] = target.lstrip("/")
        return targets

    def main_part(self, usual_name: str) -> str:
        if usual_name in self.names:
            return usual_name
        return next(iter(self.links("", "officeDocument").values()), usual_name)

    def record(self, text: str, properties_part: str) -> Record:
        elements = self.xml(properties_part).iter() if properties_part in self.names else ()
        metadata = Fields().metadata(
            (_PROPERTIES[name], element.text)
            for element in elements
            if (name := _local_name(element.tag)) in _PROPERTIES
        )
        # The stored title is too often that of a template, so the first line stands for the document.
        if title := metadata.pop("title", None):
            metadata["stored_title"] = title
        return Record("", _without_empty_lines(text), metadata)


def _without_empty_lines(text: str) -> str:
    return re.sub(r"\n\s*\n", "\n", text)


def _local_name(tag: str) -> str:
    """An XML tag without its namespace."""
    return tag.rpartition("}")[2]


def _office_text(root: Element) -> str:
    """The text of one part of a DOCX or PPTX file."""
    names = {tag: _local_name(tag) for tag in {element.tag for element in root.iter()}}
    # A text box is stored twice, the second time for old programs; moved text is also left at its old place.
    for tag, name in names.items():
        if name in ("Fallback", "moveFrom"):
            for repeated in list(root.iter(tag)):
                repeated.clear()
    text_tags = {tag for tag, name in names.items() if name == "t"}
    breaks = {tag: _BREAKS.get(name, "") for tag, name in names.items()}
    pieces = [(node.text or "") if node.tag in text_tags else breaks[node.tag] for node in root.iter()]
    return "".join(pieces)


def read_docx(source: Source) -> Iterator[Record]:
    package = Package(source)
    parts = [package.main_part("word/document.xml"), *sorted(filter(_WORD_EXTRAS.fullmatch, package.names))]
    yield package.record("".join(_office_text(package.xml(part)) for part in parts), "docProps/core.xml")


def read_doc(source: Source) -> Iterator[Record]:
    from office_oxide import Document, OfficeOxideError

    data = source.read()
    refuse_encrypted(data)
    try:
        text = Document.from_bytes(data, "doc").plain_text()
    except OfficeOxideError as error:
        if "encrypt" in str(error).lower():
            raise Unreadable(Cause.ENCRYPTED, _PASSWORD) from None
        raise Unreadable(Cause.DAMAGED, f"{error}; open it and save it as DOCX") from None
    yield Record("", _without_empty_lines(text))


def read_pptx(source: Source) -> Iterator[Record]:
    package = Package(source)
    main = package.main_part("ppt/presentation.xml")
    slides = package.links(main, "slide")
    parts = []
    for entry in package.xml(main).iterfind("{*}sldIdLst/{*}sldId"):
        slide = next(slides[value] for key, value in entry.attrib.items() if key.endswith("}id"))
        parts += [slide, *package.links(slide, "notesSlide").values()]
    yield package.record("".join(_office_text(package.xml(part)) for part in parts), "docProps/core.xml")


def read_odt(source: Source) -> Iterator[Record]:
    package = Package(source)
    manifest = "META-INF/manifest.xml"
    if manifest in package.names and b"encryption-data" in package.read(manifest):
        raise Unreadable(Cause.ENCRYPTED, _PASSWORD)
    bodies = package.xml("content.xml").findall("{*}body")
    if "styles.xml" in package.names:  # Headers and footers are kept there.
        bodies += package.xml("styles.xml").findall("{*}master-styles")
    for element in [element for body in bodies for element in body.iter()]:
        name = _local_name(element.tag)
        if name in ("tracked-changes", "binary-data"):
            element.clear()
        elif name in _ODT_BREAKS:
            element.text = _ODT_BREAKS[name] + (element.text or "")
        elif name in ("note", "annotation", "frame"):
            element.tail = " " + (element.tail or "")
    yield package.record("".join(text for body in bodies for text in body.itertext()), "meta.xml")
