import base64
import gzip

import files
import pytest
from reader_calls import OPTIONS, causes, records, triples

from docman.readers import Source
from docman.readers.originals import find_messages
from docman.types.files import Cause


@pytest.mark.parametrize("name", ["a.eml", "1709.M1P2.host:2,S", "1709.M1P2.example", "17"])
def test_mail_with_attachments(name):
    attachments = {
        "a.docx": files.docx("Inside"),
        "b.csv": b"item,price\nlantern,3",
        "c.pdf": files.locked_pdf(),
    }
    content = files.mail("Grüße", "Hello", attachments)
    [record] = records(name, content)
    assert (record.title, record.text) == ("Grüße", "Hello\n\nInside\n\nitem,price\nlantern,3")
    assert record.metadata == {
        "from": "Zoë <zoe@example.org>",
        "date": "2024-03-05",
        "time": "10:00:00+01:00",
        "attachments": [*attachments],
    }
    assert causes(name, content) == [("c.pdf", None, Cause.ENCRYPTED)]


def test_mail_in_html_with_a_wrong_charset_and_raw_headers():
    content = "From: a@b.c\nSubject: 苔 =?utf-8?q?Gr=C3=BC=C3=9Fe?=\nContent-Type: text/html; charset=no\n\n<p>März</p>"
    assert triples("a.eml", content) == [(None, "苔 Grüße", "März")]


@pytest.mark.parametrize("name", ["a.mbox", "Inbox"])
def test_mbox_is_split_only_where_a_message_starts(name):
    first = files.mail("One", "From 2020 on, moss.\nNote: it grew.\n>From here too.")
    found = records(name, files.mbox(first, files.mail("Two", "Bees")))
    assert [(record.line, record.title, record.text) for record in found] == [
        (1, "One", "From 2020 on, moss.\nNote: it grew.\nFrom here too."),
        (13, "Two", "Bees"),
    ]


def test_outlook_message_in_a_chinese_code_page():
    assert triples("a.msg", files.msg("格式測試", "中文內容", 950)) == [(None, "格式測試", "中文內容")]


def test_headers_that_are_kept():
    headers = {"To": "b@example.org", "Bcc": "c@example.org", "Message_ID": "<3@example.org>"}
    headers |= {"In_Reply_To": "<2@example.org>", "References": "<1@example.org> <2@example.org>"}
    assert records("a.eml", files.mail("Re: Moss", "Yes", **headers))[0].metadata == {
        "from": "Zoë <zoe@example.org>",
        "to": "b@example.org",
        "bcc": "c@example.org",
        "date": "2024-03-05",
        "time": "10:00:00+01:00",
        "message_id": "<3@example.org>",
        "in_reply_to": "<2@example.org>",
        "references": ["<1@example.org>", "<2@example.org>"],
    }


@pytest.mark.parametrize(
    ("header", "parent"),
    [
        ("<1@x>; from <ann@x> on Monday", "<1@x>"),
        ("Message from Ann <ann@x> of Monday <1@x>", "<1@x>"),
        ("Message from Ann <ann@x> of Monday", None),
        ("1@x", "<1@x>"),
    ],
)
def test_a_senders_address_is_not_taken_for_the_parent(header, parent):
    [record] = records("a.eml", f"From: a@b.c\nIn-Reply-To: {header}\n\nYes")
    assert record.metadata.get("in_reply_to") == parent


RAW = "Received: by example.org\nFrom: ann@example.org\nSubject: Payment\n"
RAW += "Content-Transfer-Encoding: quoted-printable\n\nPay the consul=\ntant\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *((name, RAW) for name in ("a.txt", "a.msg", "a.html", "a.csv", "a.log", "a.dat", "a.md")),
        ("a.txt", f"From ann@example.org  Tue Mar  5 10:00:00 2024\n{RAW}"),
        ("a.txt", RAW.replace("\n", "\r\n").encode("utf-16")),
        ("a.txt", "Return-Path: <a@b.c>\n" + "Received: by a server with a long name\n" * 300 + RAW),
        ("a.txt", "From: ann@example.org\nSubject: Payment\n\nPay the consultant"),
        ("a.emlx", f"{len(RAW)}  \n{RAW}<plist>flags</plist>"),
        ("a.eml", RAW.replace("by example.org", "by\nan unindented line")),
        ("a.eml", RAW.replace("printable", "printable ").replace("Subject:", "Subject :")),
        ("a.eml", RAW.replace("Payment", "Pay\0ment\x01").replace("Pay the", "\1\2\3\4\5\6\7Pay\0 the")),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_raw_mail_is_mail_whatever_its_name(name, content):
    [record] = records(name, content)
    assert (record.title, record.text, record.line) == ("Payment", "Pay the consultant", None)
    assert record.metadata == {"from": "ann@example.org"}


@pytest.mark.parametrize("head", ["From: Ann\nSubject: Rent", "From: a@b.c\nSubject: Rent\nAmount: 50"])
def test_a_typed_memo_stays_text(head):
    assert records("a.txt", f"{head}\n\nPlease pay")[0].text == f"{head}\n\nPlease pay"


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-8859-8-i", "iso8859-8", "חשבונית"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("gb2312", "gbk", "王镕"),
        ("windows-874", "cp874", "ไฟฟ้า"),
        ("x-sjis", "cp932", "①請求書"),
        ("iso-8859-1", "cp1252", "“Grüße” 5 €"),
        ("iso-8859-1", "utf-8", "Grüße"),
        ("us-ascii", "utf-8", "Grüße"),
        ("utf-7", "utf-7", "Grüße"),
    ],
)
def test_charsets_as_mail_programs_name_them(label, codec, text):
    encoded = base64.b64encode(text.encode(codec)).decode()
    content = f"From: a@b.c\nSubject: =?{label}?B?{encoded}?=\nContent-Type: text/plain; charset={label}\n"
    assert triples("a.eml", f"{content}Content-Transfer-Encoding: base64\n\n{encoded}") == [
        (None, text, text)
    ]


def test_one_bad_byte_spoils_no_other_character():
    content = b"From: a@b.c\nContent-Type: text/plain; charset=utf-8\n\n" + "Привет, мир".encode() + b"\xff"
    assert records("a.eml", content)[0].text == "Привет, мир\ufffd"


def test_flowed_text_is_joined():
    content = "From: a@b.c\nContent-Type: text/plain; format=flowed; delsp=yes\n\n"
    content += "> Who  \n> pays?\nThe consul \ntant.\n From me\n-- \nAnn"
    assert records("a.eml", content)[0].text == "> Who pays?\nThe consultant.\nFrom me\n-- \nAnn"


def test_attached_messages_keep_their_senders_and_attachments():
    inner = files.mail("Offer", "See inside", {"prices.cfg": b"scaffolding"}, From="Bob <bob@example.net>")
    content = "From: a@b.c\nSubject: Fwd\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nLook\n"
    content += '--b\nContent-Disposition: attachment; filename="März.txt"\n\nRent\n'
    content += f"--b\nContent-Type: message/rfc822\n\n{inner.decode()}\n--b--\n"
    [record] = records("a.eml", content)
    assert record.text == "Look\n\nRent\n\nFrom: Bob <bob@example.net>\nOffer\n\nSee inside\n\nscaffolding"
    assert record.metadata["attachments"] == ["März.txt", "attachment.eml", "prices.cfg"]
    assert record.metadata["attached_from"] == ["Bob <bob@example.net>"]


def test_winmail_dat_is_unwrapped():
    wrapper = files.winmail("Formatted body", {"März.txt": b"Quote for scaffolding"})
    [record] = records("a.eml", files.mail("Offer", "", {"winmail.dat": wrapper}))
    assert record.text == "Formatted body\n\nQuote for scaffolding"
    assert record.metadata["attachments"] == ["winmail.dat", "März.txt"]


def test_a_message_with_nothing_but_a_song_is_kept():
    content = files.mail("", "", {"song.mp3": b"ID3"})
    assert triples("a.eml", content) == [(None, "song.mp3", "song.mp3")]


def originals(name, content, wanted):
    return dict(find_messages(Source(name, content, OPTIONS, name), wanted))


FIRST = files.mail("Moss", "Yes\nFrom here on", {"a.txt": b"inside"})
SECOND = files.mail("Moss", "Yes")
MAILBOX = files.mbox(FIRST.replace(b"\nFrom here", b"\n>From here"), SECOND)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.mbox", MAILBOX),
        ("a.mbox.gz", gzip.compress(MAILBOX)),
        ("a.zip", files.archive({"1.eml": FIRST, "in/2.txt": files.mbox(SECOND)})),
    ],
    ids=["mbox", "gz", "zip"],
)
def test_messages_are_found_again_byte_for_byte(name, content):
    assert originals(name, content, records(name, content)[::-1]) == {0: SECOND, 1: FIRST}


def test_a_message_that_has_changed_is_not_passed_off_as_the_stored_one():
    assert originals("a.eml", files.mail("Moss", "Yes, but no"), records("a.eml", SECOND)) == {}


def test_an_outlook_message_is_converted():
    content = files.msg("格式測試", "中文內容", 950)
    converted = originals("a.msg", content, records("a.msg", content))[0]
    assert triples("a.eml", converted) == [(None, "格式測試", "中文內容")]
