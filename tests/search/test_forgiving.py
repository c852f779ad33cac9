"""Search finds what people mean."""

import random

import pytest

import docman
from docman import Document
from docman.search.passages import marked
from docman.text import spans

DOCUMENTS = [
    Document("a", text="Die Stromrechnungen für das Haus und der Mietvertrag sind mit der Post gekommen"),
    Document(
        "b",
        text="Die Rechnung und die Berechnung für den Preis der Auslandsreisen und Gasleitung sind nicht richtig",
    ),
    Document("c", text="The transport report and the support that you have had from them, with their thanks"),
    Document("d", text="Pay to DE00 1111 2222 3333 4444 55 or call 030 123 456, quoting INV-20931"),
    Document("e", text="Pay to NL00TEST0123456789 and send an email, as you would to any of the others"),
    Document("f", text="임대계약서를 보내 주세요. 돈은 PDF로"),
    Document("g", text="دفعت الفاتورة للشركة"),
    Document("h", "What now for British tennis?", "The season is over, and the plan is to rest"),
    Document("i", text="The plant is at rest in the cold season, as it should be"),
    Document(
        "j", "Bill", "Due on Friday", {"from": "billing@example.org", "attachments": ["meter_reading.xlsx"]}
    ),
    Document(
        "k", "Moss", "On roofs", {"authors": ["Ida Quill", "Tom Reed"], "doi": "10.5555/m.1", "x": "hidden"}
    ),
    Document("l", "Slate", "On walls", {"keywords": ["bryophytes"]}, "/scans/boiler-warranty.pdf"),
    *(Document(id, text=f"Row {id}", source="/tables/customers.csv") for id in "wxyz"),
]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    with docman.open(tmp_path_factory.mktemp("archive"), create=True) as collection:
        collection.add(DOCUMENTS)
        assert collection.language == "english"
        yield collection


def found(collection, query):
    return "".join(sorted(hit.id for hit in collection.search(query, limit=None)))


CASES = {
    "compounds": {
        "Rechnung": "ab",
        "Strom": "a",
        "Miete": "a",
        '"Rechnung"': "b",
        "Eis": "",
        "Gas": "b",
        "port": "",
    },
    "codes": {
        "DE00111122223333444455": "d",
        "de00 1111 2222 3333 4444 55": "d",
        "NL00 TEST 0123 4567 89": "e",
        '"NL00 TEST 0123 4567 89" pay': "e",
        "DE00111122223333444456": "",
        "030123456": "d",
        "INV20931": "d",
        "e-mail": "e",
    },
    "particles": {"계약서": "f", "계약서는": "f", "돈": "f", "text:PDF로": "f", "text:pdf": "f", "주": ""},
    "articles": {"فاتورة": "g", "فاتوره": "g", "الشركة": "g", '"فاتورة شركة"': "g"},
    "questions": {
        "What now for British tennis?": "h",
        "When is the tennis season over?": "h",
        "plan?": "h",
        "tenni?": "h",
        "tennis ?": "h",
    },
    "details": {
        "billing@example.org": "j",
        "friday billing": "j",
        "meter_reading.xlsx": "j",
        "quill": "k",
        "qui*l": "k",
        '"quill tom"': "",
        "10.5555/m.1": "k",
        "bryophyte": "l",
        "warranty": "l",
        "text:warranty": "",
        "scans": "",
        "customers": "",
        "hidden": "",
    },
    "other tools": {
        "moss or slate": "kl",
        "moss | slate": "kl",
        "season !plant": "h",
        "season NEAR/4 rest": "i",
        "season w/8 rest": "hi",
        "season PRE/8 rest": "h",
        '(plant OR plan) NEAR/3 "to rest"': "h",
        "tennis NEAR/5 season": "",
        "transp$": "c",
        "tenis~1": "h",
        "tenis~": "h",
        '"british ten*"': "h",
        "subject:tennis": "h",
        "author:quill": "k",
        "sender:billing": "j",
        "file:boiler": "l",
    },
}


@pytest.mark.parametrize("kind", CASES)
def test_queries_find_what_they_mean(archive, kind):
    assert {query: found(archive, query) for query in CASES[kind]} == CASES[kind]


def test_a_whole_word_ranks_above_a_compound_and_both_are_highlighted(archive):
    hits = archive.search("rechnung")
    shown = [hit.snippet[start:end] for hit in hits for start, end in hit.highlights]
    assert shown == ["Rechnung", "Stromrechnungen"]


@pytest.mark.parametrize(
    "query", ["a w/s b", "a NEAR/3 id:1", "a NEAR/500 b", "moss~5", "moss[tiab]", "moss.ti,ab."]
)
def test_what_cannot_be_answered_is_explained(archive, query):
    with pytest.raises(docman.QueryError):
        archive.search(query)


def test_hints_and_suggestions(archive):
    assert "NOT" in archive.search("season not plant").hints[0]
    assert archive.search("Britsih title:tenis").suggestion == "british title:tennis"
    assert archive.search("quill tennis").suggestion is None
    assert archive.search("zzzzzz").suggestion is None


def test_changed_and_removed_details_leave_the_index(empty):
    empty.add([Document("a", text="Hello", metadata={"from": "Quillfeather"})])
    assert found(empty, "quillfeather") == "a"
    empty.add([Document("a", text="Hello", metadata={"from": "Reedwhistle"})])
    assert (found(empty, "quillfeather"), found(empty, "reedwhistle")) == ("", "a")
    empty.remove(["a"])
    assert not any(b"reedwhistle" in path.read_bytes() for path in empty.folder.rglob("*") if path.is_file())


def test_a_groups_name_is_a_filter(empty):
    empty.add(Document(id, text=text) for id, text in {"a": "bread", "b": "nails", "c": "bread"}.items())
    empty.add([Document("d", text="nails", title="Nails", metadata={"from": "news@gardenia.example"})])
    empty.label(["a"], "Gardenia Bakeries", group="sender")
    empty.label(["b", "d"], "Ironmonger", group="sender")
    assert found(empty, "sender:gardenia") == "acd"
    assert found(empty, "sender:iron*") == "bd"
    assert found(empty, 'label:"Gardenia Bakeries"') == "ac"  # c is an exact copy of a
    empty.label(["a"], "Receipt", group="kind of paper")
    with pytest.raises(docman.NotFoundError, match="Did you mean 'Receipt'"):
        empty.search("kind_of_paper:reciept")


def test_highlights_are_the_tokenizers_words():
    chance, words = random.Random(0), frozenset({"of", "resume", "resumes", "strasse", "a1"})
    pieces = ["of", "Of", "Résumé", "resumes", "resumed", "Straße", "a1", "é", " ", " ", "?", "’", "-", "\n"]
    for _ in range(300):
        text = "".join(chance.choices(pieces, k=12))
        expected = tuple((start, end) for word, start, end in spans(text) if word in words)
        assert marked(text, words).highlights == expected, text


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("C++", "plus title"),
        ("c#", "sharp"),
        ("C", "plain plus sharp title"),
        ("title:C++", "title"),
        ('"C++ developer"', "plus"),
        ("C++17", "title"),
        ("developer -C++", "plain sharp"),
        ("(C# OR C++) NEAR/2 developer", "plus sharp"),
        ("invoice#", "plain"),
    ],
)
def test_a_name_that_ends_in_signs_is_told_from_its_letters(empty, query, expected):
    empty.add(
        [
            Document("plain", text="A C developer sent the invoice for ABC++ and music# lessons"),
            Document("plus", text="Wanted: a C/C++ developer"),
            Document("sharp", text="Wanted: a C# developer"),
            Document("title", "What c++17 brings", "Fold expressions"),
        ]
    )
    assert sorted(hit.id for hit in empty.search(query)) == expected.split()
