"""Makes small files of each format."""

import io
import struct
import zipfile
from email.message import EmailMessage

import compressed_rtf
import pypdfium2
import xlsxwriter

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
A = 'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"'
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def archive(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return buffer.getvalue()


def docx(*paragraphs):
    body = "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in paragraphs)
    return archive({"word/document.xml": f"<w:document {W}><w:body>{body}</w:body></w:document>"})


def links(kind, targets):
    entries = "".join(
        f'<Relationship Id="r{n}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>'
        for n, target in enumerate(targets)
    )
    return f"<Relationships>{entries}</Relationships>"


def pptx(*slides, notes=""):
    """Slides are stored in reverse, as after dragging them into a new order."""
    names = [f"slides/slide{len(slides) - n}.xml" for n in range(len(slides))]
    order = "".join(f'<sldId id="{256 + n}" r:id="r{n}"/>' for n in range(len(slides)))
    page = f"<sld {A}><a:p><a:r><a:t>{{}}</a:t></a:r></a:p></sld>"
    return archive(
        {
            "ppt/presentation.xml": f'<p xmlns:r="{RELATIONSHIPS}"><sldIdLst>{order}</sldIdLst></p>',
            "ppt/_rels/presentation.xml.rels": links("slide", names),
            "ppt/slides/_rels/slide1.xml.rels": links("notesSlide", ["../notesSlides/notes.xml"]),
            "ppt/notesSlides/notes.xml": page.format(notes),
            **{f"ppt/{name}": page.format(text) for name, text in zip(names, slides, strict=True)},
        }
    )


def odt(body, manifest=""):
    content = f'<document xmlns:text="urn:text"><body>{body}</body></document>'
    return archive({"content.xml": content, "META-INF/manifest.xml": f"<manifest>{manifest}</manifest>"})


def epub(title, *chapters, locked=False):
    """Chapters are stored in reverse, so that only the spine gives their order."""
    numbers = range(len(chapters))
    manifest = "".join(f'<item id="c{n}" href="part%20{n}.xhtml"/>' for n in reversed(numbers))
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    metadata = f"<title>{title}</title><creator>Ada Lind</creator>"
    page = "<html><head><title/></head><body><p>{}</p></body></html>"
    lock = '<encryption><CipherReference URI="book/part%200.xhtml"/></encryption>'
    return archive(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/book.opf"/></container>',
            "book/book.opf": f"<package><metadata>{metadata}</metadata><manifest>{manifest}</manifest>"
            f"<spine>{spine}</spine></package>",
            **{f"book/part {n}.xhtml": page.format(chapters[n]) for n in reversed(numbers)},
            **({"META-INF/encryption.xml": lock} if locked else {}),
        }
    )


def doc(*paragraphs, encrypted=False):
    """A Word 97 file: a header, the text in UTF-16 from byte 1024, and a table of its one piece."""
    text = "".join(f"{paragraph}\r" for paragraph in paragraphs)
    pieces = struct.pack("<B3IHIH", 2, 16, 0, len(text), 0, 1024, 0)
    header = bytearray(1024)
    struct.pack_into("<2H6xH", header, 0, 0xA5EC, 0xC1, 0x0200 | 0x0100 * encrypted)
    struct.pack_into("<H28xH12xI72xH", header, 32, 14, 22, len(text), 93)
    struct.pack_into("<2I", header, 0x1A2, 0, len(pieces))
    return compound({"1Table": pieces, "WordDocument": bytes(header) + text.encode("utf-16-le")})


def winmail(rtf_body, attachments):
    def attribute(level, id, data):
        return struct.pack("<B2I", level, id, len(data)) + data + struct.pack("<H", sum(data) % 65536)

    rtf = compressed_rtf.compress(b"{\\rtf1 %s}" % rtf_body.encode())
    properties = struct.pack("<I2H2I", 1, 0x0102, 0x1009, 1, len(rtf)) + rtf + bytes(-len(rtf) % 4)
    content = struct.pack("<IH", 0x223E9F78, 1) + attribute(1, 0x69007, struct.pack("<2I", 1252, 0))
    content += attribute(1, 0x69003, properties)
    for name, data in attachments.items():
        content += attribute(2, 0x69002, bytes(14)) + attribute(2, 0x18010, name.encode("cp1252") + b"\0")
        content += attribute(2, 0x6800F, data)
    return content


def xlsx(**sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "dd/mm/yy"}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return buffer.getvalue()


def xls(rows):
    """An Excel 97 workbook with one sheet of text cells."""

    def record(kind, data=b""):
        return struct.pack("<2H", kind, len(data)) + data

    def start(kind):
        return record(0x809, struct.pack("<4H2I", 0x600, kind, 0, 0, 0, 0))

    def book(offset):
        return start(5) + record(0x85, struct.pack("<I4B", offset, 0, 0, 1, 0) + b"S") + record(0x0A)

    cells = b"".join(
        record(0x204, struct.pack("<4HB", row, column, 0, len(text), 1) + text.encode("utf-16-le"))
        for row, texts in enumerate(rows)
        for column, text in enumerate(texts)
    )
    return compound({"Workbook": book(len(book(0))) + start(0x10) + cells + record(0x0A)})


def msg(subject, body, code_page):
    """An Outlook message whose headers, like those of old Outlook versions, name no code page."""
    texts = {0x0037: subject, 0x1000: body}
    properties = bytes(32) + struct.pack("<2HIQ", 3, 0x3FDE, 0, code_page)
    properties += b"".join(struct.pack("<2HIQ", 0x1E, tag, 0, 0) for tag in texts)
    streams = {f"__substg1.0_{tag:04X}001E": text.encode(f"cp{code_page}") for tag, text in texts.items()}
    return compound({"__properties_version1.0": properties, **streams})


def compound(streams):
    """A compound file. Streams are padded to the size from which they need no mini-stream."""
    end, free, sector = 0xFFFFFFFE, 0xFFFFFFFF, 512

    def entry(name, kind, right, child, start, size):
        encoded = name.encode("utf-16-le")
        return struct.pack(
            "<64sH2B3I36xIQ", encoded, len(encoded) + 2, kind, 1, free, right, child, start, size
        )

    table, directory, data = [0xFFFFFFFD, end], entry("Root Entry", 5, free, 1, end, 0), b""
    for number, (name, content) in enumerate(streams.items(), 1):
        directory += entry(name, 2, number + 1 if number < len(streams) else free, free, len(table), 4096)
        table += [*range(len(table) + 1, len(table) + 8), end]
        data += content.ljust(4096, b"\0")
    header = struct.pack("<8s16x5H6x9I", OLE, 0x3E, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0)
    fat = struct.pack(f"<{len(table)}I", *table)
    return (
        (header + bytes(4)).ljust(sector, b"\xff")
        + fat.ljust(sector, b"\xff")
        + directory.ljust(sector, b"\0")
        + data
    )


def pdf(*pages, trailer="", more_objects=(), in_page="", in_catalog=""):
    """Each page is text, with a line for each line."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{in_catalog}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for text in pages:
        stream = (
            "BT /F 12 Tf 14 TL 20 180 Td " + " ".join(f"({line}) '" for line in text.splitlines()) + " ET"
        )
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R{in_page}>>",
            _stream(stream),
        ]
    return _pdf_file([*objects, *more_objects], trailer)


def unicode_pdf(glyphs, glyph_by_glyph=False):
    """One line of glyphs in any script, from left to right. Browsers place each glyph by itself.

    A glyph may be a letter with marks, of which a browser first draws the marks, small and lower down.
    """
    codes = {glyph: f"<{code:02x}>" for code, glyph in enumerate(dict.fromkeys(glyphs), 65)}
    pairs = " ".join(f"{code} <{ord(glyph[0]):04x}>" for glyph, code in codes.items())
    if glyph_by_glyph:
        span = "/Span<</ActualText<feff{}>>>BDC {} {} Tj EMC 6 0 Td".format
        mark = "/F 2 Tf 2 -4 Td <41> Tj /F 10 Tf -2 4 Td "
        shown = " ".join(
            span(one.encode("utf-16-be").hex(), mark * len(one[1:]), codes[one]) for one in glyphs
        )
    else:
        shown = f"[{''.join(map(codes.get, glyphs))}] TJ"
    return _pdf_file(
        [
            "<</Type/Catalog/Pages 2 0 R>>",
            "<</Type/Pages/Kids[4 0 R]/Count 1>>",
            "<</Type/Font/Subtype/Type1/BaseFont/Courier/ToUnicode 6 0 R>>",
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Resources<</Font<</F 3 0 R>>>>/Contents 5 0 R>>",
            _stream(f"BT /F 10 Tf 20 100 Td {shown} ET"),
            _stream(f"begincmap {len(codes)} beginbfchar {pairs} endbfchar endcmap"),
        ]
    )


def _stream(content):
    return f"<</Length {len(content)}>>stream\n{content}\nendstream"


def _pdf_file(objects, trailer=""):
    content, offsets = "%PDF-1.4\n", ""
    for number, body in enumerate(objects, 1):
        offsets += f"{len(content):010} 00000 n \n"
        content += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    index = f"xref\n0 {size}\n0000000000 65535 f \n{offsets}trailer<</Size {size}/Root 1 0 R{trailer}>>\n"
    return f"{content}{index}startxref\n{len(content)}\n%%EOF".encode("latin-1")


def locked_pdf():
    key = "<" + "ab" * 32 + ">"
    return pdf("Secret", trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O{key}/U{key}>>/ID[<00><00>]")


def _rendered(text):
    return pypdfium2.PdfDocument(pdf(text))[0].render(scale=3, grayscale=True)


def picture(text):
    bitmap = _rendered(text)
    return b"P5 %d %d 255\n" % (bitmap.width, bitmap.height) + bitmap.to_numpy().tobytes()


def image(text):
    return _rendered(text).to_pil().copy()


def scanned_pdf(text, typed_page=None, layer="", angle=0):
    """A picture of `text`, turned by `angle`, over a text layer that it hides."""
    document = pypdfium2.PdfDocument(pdf(*([typed_page] if typed_page else []), layer))
    scan = pypdfium2.PdfImage.new(document)
    scan.set_bitmap(pypdfium2.PdfBitmap.from_pil(image(text).rotate(angle)))
    scan.set_matrix(pypdfium2.PdfMatrix().scale(300, 200))
    page = document[len(document) - 1]
    page.insert_obj(scan)
    page.gen_content()
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def mail(subject, body, attachments=None, **headers):
    message = EmailMessage()
    usual = {"From": "Zoë <zoe@example.org>", "Date": "Tue, 05 Mar 2024 10:00:00 +0100", "Subject": subject}
    for name, value in (usual | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(body)
    for name, content in (attachments or {}).items():
        message.add_attachment(content, maintype="application", subtype="octet-stream", filename=name)
    return message.as_bytes()


def mbox(*messages):
    return b"".join(
        b"From zoe@example.org Tue Mar  5 10:00:00 2024\n" + message + b"\n" for message in messages
    )
