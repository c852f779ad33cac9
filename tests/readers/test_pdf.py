import files
import pytest
from reader_calls import records, triples

from docman.readers import scans
from docman.readers.hyphens import join_broken_words


def test_pdf_pages():
    [record] = records("a.pdf", files.pdf("Moss cover\non walls", "Second page"))
    assert (record.title, record.text) == ("Moss cover", "Moss cover\non walls\n\nSecond page")


def test_a_typed_page_of_codes_needs_no_ocr(monkeypatch):
    monkeypatch.setattr(scans, "can_recognize", lambda: False)
    codes = "XK7Q2 ZT9PW4 QQX81B HJK5TT WPX3ZK"
    assert triples("a.pdf", files.pdf(codes)) == [(None, codes, codes)]


def test_the_day_of_generation_is_not_the_documents_date():
    content = files.pdf("Moss", trailer="/Info 6 0 R", more_objects=["<</CreationDate(D:20240305120000)>>"])
    assert records("a.pdf", content)[0].metadata == {"created": "2024-03-05"}


def test_real_hyphens_stay_and_false_ones_are_joined():
    page = "A placebo-\ncontrolled trial by our consul-\ntant, billed as INV-\n20931"
    text = "A placebo-\ncontrolled trial by our consultant, billed as INV-\n20931"
    assert records("a.pdf", files.pdf(page))[0].text == text


@pytest.mark.parametrize(
    ("text", "is_real"),
    [
        ("the under-\nstanding", False),
        ("the bryo-\nphytes", False),
        ("THE INTER-\nNATIONAL", False),
        ("its promo-\ntions3", False),
        ("the col-\nor", False),
        ("a well-\nknown fact", True),
        ("an anthracycline-\nbased drug", True),
        ("the Rhine-\nMain area", True),
        ("to re-\ncover the sofa, and re-cover the chair", True),
        ("the moss-\nroof, as any mossroof", False),
        ("Die Haftpflicht-\nversicherung ist für das Haus und auch für den Hof", False),
        ("Die öffentlich-\nrechtliche Anstalt und der Hof", True),
        ("Die deutsch-\nfranzösischen Tage und der Hof", True),
        ("Die Verbindlich-\nkeiten und der Hof", False),
        ("Der Ein-\nund Ausgang ist auf der Seite, die nach dem Hof geht", True),
    ],
)
def test_a_hyphen_at_a_lines_end(text, is_real):
    assert join_broken_words(text) == (text if is_real else text.replace("-\n", ""))


def test_answers_in_a_form_and_notes_are_read():
    widget = "<</Type/Annot/Subtype/Widget/Rect[20 20 99 40]{}>>".format
    annotations = [
        widget("/FT/Tx/T(name)/V(Ada Quillfeather)"),
        widget("/FT/Ch/Ff 131072/T(use)/Opt[(bees)(hens)]/V(bees)"),
        widget("/FT/Btn/T(c1)/TU(Has a shed)/V/Yes/AS/Yes/AP<</N<</Yes 5 0 R>>>>"),
        widget("/FT/Btn/T(c2)/TU(Has a pond)/V/Off/AS/Off/AP<</N<</Yes 5 0 R>>>>"),
        widget("/FT/Tx/Ff 8192/T(password)/V(secret)"),
        "<</Type/Annot/Subtype/FreeText/Rect[20 50 99 70]/Contents(Paid in cash)>>",
    ]
    listed = " ".join(f"{6 + n} 0 R" for n in range(len(annotations)))
    form = files.pdf(
        "Application",
        more_objects=annotations,
        in_page=f"/Annots[{listed}]",
        in_catalog=f"/AcroForm<</Fields[{listed}]>>",
    )
    assert (
        records("a.pdf", form)[0].text == "Application\nAda Quillfeather\nbees\nHas a shed: Yes\nPaid in cash"
    )


@pytest.mark.parametrize("glyph_by_glyph", [False, True])
@pytest.mark.parametrize(
    ("from_left_to_right", "text"),
    [
        ("\ufee1\ufefc\ufeb4\ufedf\ufe8d \ufec9\ufead\ufe8e\ufeb7", "شارع السلام"),
        ("رالود (1,250.50) غلبم", "مبلغ (1,250.50) دولار"),
        ("Acme Ltd תרבחל 2024-17 תינובשח", "חשבונית 2024-17 לחברת Acme Ltd"),
        ("The words םלוע םולש mean hello", "The words שלום עולם mean hello"),
    ],
    ids=["shaped", "number", "hebrew", "quoted"],
)
def test_right_to_left_text_comes_in_reading_order(from_left_to_right, text, glyph_by_glyph):
    [record] = records("a.pdf", files.unicode_pdf(from_left_to_right, glyph_by_glyph))
    assert record.text.replace("( ", "(").replace(" )", ")") == text


def test_vowelled_words_from_a_browser_stay_whole():
    glyphs = ["בָ", "תַ", "כָּ", " ", "ם", "וֹ", "ל", "שָׁ"]
    assert records("a.pdf", files.unicode_pdf(glyphs, glyph_by_glyph=True))[0].text == "שלום כתב"
