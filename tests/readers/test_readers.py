import gzip

import files
import pytest
from reader_calls import causes, items, records, triples

from docman.types.files import Cause, Skipped

LETTER = "Kündigung des Mietvertrags\nHiermit kündige ich die Wohnung zum 31. März."
RTF = r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}K\'fcndigung des Mietvertrags\par "
RTF += r"Hiermit k\u252?ndige ich die Wohnung zum 31. M\'e4rz.}"
HTML = "<h1>K&uuml;ndigung des\n Mietvertrags</h1><script>x()</script>"
HTML += "Hiermit <b>k</b>ündige ich die Wohnung zum 31. März."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", LETTER),
        ("A.TXT", LETTER.replace("\n", "\r\n").encode("utf-16")),
        ("a.txt", LETTER.encode("cp1252")),
        ("a.md", LETTER.encode("utf-8-sig")),
        ("letter", LETTER),
        ("letter.2024", LETTER),
        ("a.txt.gz", gzip.compress(LETTER.encode())),
        ("a.html", HTML),
        ("a.htm", f'<meta charset="windows-1252">{HTML}'.encode("cp1252")),
        ("a.rtf", RTF),
        ("a.doc", RTF),
        ("a.doc", files.doc(*LETTER.splitlines())),
        ("a.docx", files.doc(*LETTER.splitlines())),
        ("a.doc", files.docx(*LETTER.splitlines())),
        ("a.doc", f"<html>{HTML}"),
        ("a.xls", f"<html>{HTML}"),
        ("a.log", LETTER),
        ("a.out", LETTER.encode("cp1252")),
        ("a.ini", LETTER.encode("utf-16")),
        ("a.tmp", files.pdf(LETTER)),
        ("a.xml", "<?xml version='1.0'?><a><b>{}</b><c x='1'>{}</c></a>".format(*LETTER.splitlines())),
        ("a.docx", files.docx(*LETTER.splitlines())),
        ("a.pptx", files.pptx(*LETTER.splitlines())),
        ("a.odt", files.odt("<text:h>{}</text:h><text:p>{}</text:p>".format(*LETTER.splitlines()))),
        ("a.zip", files.archive({"in/a.txt": LETTER, "__MACOSX/._a.txt": "x", ".hidden": "x"})),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_every_format_gives_the_same_letter(name, content):
    assert triples(name, content) == [(None, "Kündigung des Mietvertrags", LETTER)]


@pytest.mark.parametrize("text", ["Moss " + "澳竿棘稗" * 30 + " über", "Set charset=iso-8859-1 for Grüße"])
def test_valid_utf8_is_always_read_as_that(text):
    assert records("a.txt", text)[0].text == text


@pytest.mark.parametrize(
    "text",
    [
        "Two references for you:\n@book{a, title = {Moss}}\nBest wishes",
        "A long letter. " * 30 + "\nTY  - JOUR\nTI  - Moss\nER  -",
        "_\bM_\bo_\bs_\bs " * 9 + "underlined",
        "Subject: moss\n\nOnly a heading",
    ],
    ids=["bibtex", "ris", "backspaces", "no mail"],
)
def test_text_that_looks_like_something_else_is_read_whole(text):
    assert [record.text for name in ("a.txt", "a") for record in records(name, text)] == [text, text]


def test_markdown_front_matter_gives_title_and_metadata():
    [record] = records("a.md", '---\ntitle: "Moss"\ndate: 2024-03-05\n---\n# Walls\n')
    assert (record.title, record.metadata) == ("Moss", {"date": "2024-03-05"})


def test_html_cells_and_blocks_do_not_run_together():
    [record] = records(
        "a.html", "<title>T</title><table><tr><td>a<td>b<tr><td>c</table>d<br>e<style>p{}</style>"
    )
    assert (record.title, record.text) == ("T", "a b\nc\nd\ne")


def test_docx_keeps_footnotes_and_drops_deleted_and_repeated_text():
    body = (
        "<w:p><w:r><w:t>Mo</w:t></w:r><w:r><w:t>ss</w:t><w:tab/><w:t>grows</w:t></w:r>"
        "<w:del><w:r><w:delText>gone</w:delText></w:r></w:del><Fallback><w:t>twice</w:t></Fallback></w:p>"
    )
    parts = {"word/document.xml": body, "word/footnotes.xml": "<w:p><w:t>Note</w:t></w:p>"}
    content = files.archive({name: f"<w:d {files.W}>{xml}</w:d>" for name, xml in parts.items()})
    assert records("a.docx", content)[0].text == "Moss\tgrows\nNote"


def test_slides_come_in_their_shown_order_with_notes():
    assert records("a.pptx", files.pptx("one", "two", notes="aside"))[0].text == "one\ntwo\naside"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", Cause.EMPTY),
        ("a.txt", b" \r\n", Cause.EMPTY),
        ("a.pdf", files.pdf(""), Cause.EMPTY),
        ("a.csv", "title,text\n", Cause.EMPTY),
        ("a.json", "[]", Cause.EMPTY),
        ("a.pdf", files.locked_pdf(), Cause.ENCRYPTED),
        ("a.docx", files.compound({"EncryptedPackage": b"x"}), Cause.ENCRYPTED),
        ("a.xlsx", files.compound({"EncryptedPackage": b"x"}), Cause.ENCRYPTED),
        ("a.odt", files.odt("", manifest="<encryption-data/>"), Cause.ENCRYPTED),
        ("a.eml", "From: a@b.c\nContent-Type: application/pkcs7-mime\n\nMIAG", Cause.ENCRYPTED),
        ("a.pdf", files.pdf("Moss")[:60], Cause.DAMAGED),
        ("a.docx", files.docx("Moss")[:-30], Cause.DAMAGED),
        ("a.xlsx", b"PK\x03\x04 cut", Cause.DAMAGED),
        ("a.zip", b"PK\x03\x04 cut", Cause.DAMAGED),
        ("a.txt.gz", gzip.compress(b"moss " * 99)[:-12], Cause.DAMAGED),
        ("a.ris", "Only a note.", Cause.DAMAGED),
        ("a.bib", "Only a note.", Cause.DAMAGED),
        ("a.msg", "Only a note.", Cause.DAMAGED),
        ("a.png", "other.png\n", Cause.DAMAGED),
        ("a.doc", files.compound({"WordDocument": b"x"}), Cause.DAMAGED),
        ("a.doc", files.doc("Secret", encrypted=True), Cause.ENCRYPTED),
        ("a.epub", files.epub("Moss", "Secret", locked=True), Cause.ENCRYPTED),
        ("a.ppt", files.compound({"PowerPoint Document": b"x"}), Cause.UNSUPPORTED),
        ("a.bin", bytes(range(256)) * 9, Cause.UNSUPPORTED),
        ("song.MP3", b"ID3\x03" + bytes(range(256)), Cause.PASSED_OVER),
        ("film.mov", bytes(range(256)), Cause.PASSED_OVER),
        ("id_ed25519", "-----BEGIN OPENSSH PRIVATE KEY-----\nabc", Cause.PASSED_OVER),
        ("program", bytes(range(256)) * 9, Cause.UNSUPPORTED),
        ("a.csv", "name,story\nmoss,on walls\n", Cause.UNCLEAR),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_true_cause(name, content, cause):
    assert causes(name, content) == [("", None, cause)]
    assert records(name, content) == []


def test_limits():
    big = "moss " * 500_000
    assert causes("a.pdf", files.pdf("Moss"), max_file_mb=1e-4) == [("", None, Cause.TOO_LARGE)]
    assert causes("a.docx", files.docx(big), max_text_mb=1) == [("", None, Cause.TOO_LARGE)]
    assert causes("a.zip", files.archive({"a.txt": big}), max_unpacked_mb=1) == [("", None, Cause.TOO_LARGE)]
    assert causes("a.gz", gzip.compress(big.encode()), max_unpacked_mb=1) == [("", None, Cause.TOO_LARGE)]
    assert causes("a.csv", f"text\n{big}", max_text_mb=1) == [("", 2, Cause.TOO_LARGE)]
    nested = files.archive({"b.zip": files.archive({"c.txt": "moss"})})
    assert causes("a.zip", nested, max_nesting=1) == [("b.zip/c.txt", None, Cause.TOO_LARGE)]
    assert [record.part for record in records("a.zip", nested, max_nesting=2)] == ["b.zip/c.txt"]


def test_inner_archives_share_the_limit_on_unpacked_size():
    inner = files.archive({"a.txt": "moss " * 150_000})
    outer = files.archive({f"{n}.zip": inner for n in range(3)})
    assert {cause for *_, cause in causes("a.zip", outer, max_unpacked_mb=1)} == {Cause.TOO_LARGE}
    assert len(records("a.zip", outer, max_unpacked_mb=3)) == 3


def test_one_bad_member_leaves_the_rest_of_an_archive():
    content = files.archive({"a.pdf": "no", "b.txt": "moss"})
    assert causes("a.zip", content) == [("a.pdf", None, Cause.DAMAGED)]
    assert [record.text for record in records("a.zip", content)] == ["moss"]


def test_an_epub_is_read_in_the_order_of_its_spine():
    [record] = records("a.epub", files.epub("The Orchard", "Grafting", "Pruning"))
    assert (record.title, record.text) == ("The Orchard", "Grafting\n\nPruning")
    assert record.metadata == {"authors": ["Ada Lind"]}


def test_a_song_is_no_failure():
    [skipped] = items("a.mp3", b"ID3", Skipped)
    assert not skipped.failed
