"""Pictures of pages, drawn in processes that may fail."""

import io
from pathlib import Path

import pytest
from files import pdf
from PIL import Image

import docman


def added(collection, name, content):
    Path(name).write_bytes(content)
    before = {hit.id for hit in collection.search("*", None)}
    collection.add_files(name)
    (id,) = {hit.id for hit in collection.search("*", None)} - before
    return id


def drawn(collection, id, *page, **options):
    return Image.open(io.BytesIO(collection.page_picture(id, *page, **options)))


def test_pages_of_a_pdf_are_counted_and_drawn(empty):
    id, plain = added(empty, "a.pdf", pdf("Short", "A much longer line")), added(empty, "a.txt", b"Words")
    assert empty.pictured([id, plain]) == {id}
    assert (empty.page_count(id), empty.page_count(plain)) == (2, 0)
    first, second = (drawn(empty, id, number, width=300) for number in (1, 2))
    assert (first.format, first.width) == ("JPEG", 300)
    ink = [sum(page.convert("L").histogram()[:160]) for page in (first, second)]
    assert 0 < ink[0] < ink[1]
    for wanted, number, cause in ((id, 3, "from 1 to 2"), (id, 0, "from 1 to 2"), (plain, 1, "no pictures")):
        with pytest.raises(docman.NotFoundError, match=cause):
            empty.page_picture(wanted, number)

    Path("a.pdf").write_bytes(pdf("Another document under the same name"))
    assert not empty.pictured([id])


def test_a_photo_is_turned_upright_and_a_damaged_one_harms_nothing(empty):
    photo, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6  # the camera was held on its side
    Image.new("RGB", (400, 200), "white").save(photo, "JPEG", exif=exif)
    # Texts stand in for the files while they are read, which spares the OCR.
    size = len(photo.getvalue())
    good, bad = (added(empty, f"{word}.txt", word.encode().ljust(size)) for word in ("good", "bad"))
    Path("good.txt").write_bytes(photo.getvalue())
    Path("bad.txt").write_bytes(b"\xff\xd8\xff".ljust(size, b"\1"))
    with pytest.raises(docman.NotFoundError, match="cannot be drawn"):
        empty.page_picture(bad)
    assert drawn(empty, good, width=100).size == (100, 200)


def test_a_page_that_hangs_is_given_up(empty, tmp_path, monkeypatch):
    id = added(empty, "a.pdf", pdf("Words"))
    (tmp_path / "stuck").mkdir()
    (tmp_path / "stuck/pypdfium2.py").write_text("import time\ndef PdfDocument(path): time.sleep(600)\n")
    monkeypatch.syspath_prepend(tmp_path / "stuck")
    (empty.folder / "config.toml").write_text("[add]\ntimeout_seconds = 0.2\n")
    with docman.open(empty.folder) as impatient:
        with pytest.raises(docman.NotFoundError, match="cannot be drawn"):
            impatient.page_picture(id)
        assert impatient.search("words").total == 1
