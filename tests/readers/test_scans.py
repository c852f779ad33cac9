import io

import files
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFont
from reader_calls import causes, items, needs_tesseract, records, triples

from docman.readers import Record, scans
from docman.readers.images import pages
from docman.readers.text_layers import looks_like_junk
from docman.types.files import Cause, Skipped


@needs_tesseract
def test_scans_are_recognised():
    assert records("a.pgm", files.picture("Invoice for lanterns"))[0].text == "Invoice for lanterns"
    mixed = files.scanned_pdf("Invoice for lanterns", typed_page="Cover note")
    assert records("a.pdf", mixed)[0].text == "Cover note\n\nInvoice for lanterns"


def test_without_tesseract_scans_are_reported(monkeypatch):
    monkeypatch.setattr(scans, "can_recognize", lambda: False)
    mixed = files.scanned_pdf("Invoice", typed_page="Cover note")
    for name, content in [
        ("a.pgm", files.picture("Invoice")),
        ("a.pdf", files.scanned_pdf("x")),
        ("a.pdf", mixed),
    ]:
        assert causes(name, content) == [("", None, Cause.NEEDS_OCR)]
    assert records("a.pdf", mixed)[0].text == "Cover note"


NOTICE = "The caretaker will inspect the boiler\non Monday morning at nine"


def saved(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


@needs_tesseract
@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_page_is_set_upright(angle):
    turned = files.image(NOTICE).rotate(angle, expand=True)
    assert [record.text for record in records("a.png", saved(turned, "PNG"))] == [NOTICE]


@needs_tesseract
def test_a_pdf_page_that_is_upside_down():
    assert triples("a.pdf", files.scanned_pdf(NOTICE, angle=180))[0][2] == NOTICE


def test_a_photograph_is_turned_as_its_exif_data_says():
    exif = Image.Exif()
    exif[0x0112] = 6
    stored = Image.new("L", (60, 40), "white")
    stored.paste(0, (0, 0, 16, 16))
    [page] = pages(saved(stored, "JPEG", exif=exif))
    assert page.size == (40, 60)
    assert page.getpixel((35, 5)) < 50


@pytest.mark.parametrize(("mode", "grey", "shown"), [("LA", (0, 0), 255), ("I;16", 257 * 100, 100)])
def test_transparent_and_deep_images_look_as_on_paper(mode, grey, shown):
    [page] = pages(saved(Image.new(mode, (4, 4), grey), "PNG"))
    assert abs(page.convert("L").getpixel((0, 0)) - shown) <= 1


@needs_tesseract
def test_a_shadow_hides_no_words():
    page = files.image(NOTICE).crop((0, 0, 660, 200))
    light = Image.linear_gradient("L").rotate(90).resize(page.size).point(lambda grey: 50 + grey * 0.8)
    assert records("a.png", saved(ImageChops.multiply(page, light), "PNG"))[0].text == NOTICE


@needs_tesseract
def test_heic():
    photo = saved(files.image("Invoice for lanterns").crop((0, 0, 512, 160)), "HEIF")
    assert records("a.HEIC", photo)[0].text == "Invoice for lanterns"


@needs_tesseract
def test_a_page_that_cannot_be_read_is_reported_and_the_others_are_kept():
    lines = "Every quarterly electricity payment\nbelongs beside February's grey ledger"
    mirrored = files.image(lines).transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    blank = Image.new("L", (50, 50), "white")
    fax = saved(files.image("Pay the consul-\ntant"), "TIFF", save_all=True, append_images=[blank, mirrored])
    record, skipped = sorted(
        items("a.tif", fax, Record | Skipped), key=lambda item: isinstance(item, Skipped)
    )
    assert record.text == "Pay the consultant"
    assert (skipped.cause, skipped.failed) == (Cause.ILLEGIBLE, True)
    assert "page 3 of 3" in skipped.detail


@needs_tesseract
@pytest.mark.parametrize(
    "layer",
    [
        "/G37/G4B/G48/G03/G46/G44/G55/G48/G57/G44/G4E/G48/G55/G03/G5A",
        "Wkh fduhwdnhu zloo lqvshfw wkh erlohu rq Prqgdb",
    ],
    ids=["glyph names", "shifted letters"],
)
def test_a_junk_text_layer_gives_way_to_ocr(layer):
    assert triples("a.pdf", files.scanned_pdf(NOTICE, layer=layer))[0][2] == NOTICE


def test_a_junk_text_layer_is_reported_without_tesseract(monkeypatch):
    monkeypatch.setattr(scans, "can_recognize", lambda: False)
    content = files.scanned_pdf(NOTICE, layer="/G37/G4B/G48/G03/G46/G44/G55/G48/G57/G44")
    assert causes("a.pdf", content) == [("", None, Cause.NEEDS_OCR)]
    assert records("a.pdf", content) == []


@pytest.mark.parametrize(
    ("text", "is_junk"),
    [
        ("(cid:12)(cid:7)(cid:44) \x01\x02\x03\x04\x05\x06\x07\x08" + "\x0e\x0f\x10" * 9, True),
        ("\ue001\ue002\ue003 \ufffd\ufffd" * 9, True),
        ('!"#$%#&!*+ "&%$ #+*!%&=<>@ ?$#"', True),
        ("Ïðèâåò äîðîãîé äðóã êàê äåëà", True),
        ("Faktura za usługi telekomunikacyjne, płatność przelewem do końca miesiąca", False),
        ("Total 1,250.50 EUR\nVAT 19% 237.60\nINV-20931 2024-03-05 €12", False),
        ("Contents . . . . . . . . . . . . . . . . . . . . . . . . 12", False),
        ("请把发票寄给王先生，谢谢。2024年3月5日，请把发票寄给王先生", False),
        ("ค่าไฟฟ้าประจำเดือนมกราคม ค่าไฟฟ้าประจำเดือนมกราคม", False),
    ],
    ids=range(9),
)
def test_junk_is_told_from_text_in_any_language(text, is_junk):
    assert looks_like_junk(text) == is_junk


@needs_tesseract
def test_a_till_receipt_keeps_its_column_of_prices():
    receipt, font = Image.new("L", (400, 1100), "white"), ImageFont.load_default(22)
    rows = [("Tea", "2"), ("Milk", "1"), ("Jam", "3"), ("Cash", "9"), ("Back", "3")]
    draw = ImageDraw.Draw(receipt)
    draw.text((20, 30), "CORNER SHOP", font=font)
    for number, (item, price) in enumerate(rows, 2):
        draw.text((20, 60 * number), item, font=font)
        draw.text((350, 60 * number), price, font=font)
    [record] = records("a.png", saved(receipt, "PNG"))
    assert record.text.split() == ["CORNER", "SHOP", *(cell for row in rows for cell in row)]
