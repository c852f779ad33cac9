import pytest
from reader_calls import causes, records, triples

from docman.types.files import Cause

RIS = """\ufeffRecord #1 of 3
Provider: Example Press

1.
TY  -  JOUR
ID  - m1
TI  - Moss
AU  - Ng, A.
AU  - Roe, B.
SP  -
PY  - 2024///
DO  - https://doi.org/10.1234/moss
N2  - On walls,
in a second line.
N1  - Checked. ASReview_relevant
ER  -

Link to the full text: https://example.org/1
TY  - JOUR
TI  - Bees
N1  - ASReview_irrelevant
TY  - JOUR
T1  - Frost
ER  -
C1  - Database: Example Index
1 moss.mp. (120)
"""
MEDLINE = """PMID- 1
TI  - Moss
AB  - On walls,
      in a second line.
FAU - Ng, A.
FAU - Roe, B.
DP  - 2024 Apr
AID - S1 [pii]
AID - 10.1234/moss [doi]

PMID- 2
TI  - Bees
"""
WEB_OF_SCIENCE = """FN Example
VR 1.0
PT J
AU Ng, A.
   Roe, B.
TI Moss
AB On walls,
   in a second line.
PY 2024
DI 10.1234/moss
ER

PT J
TI Bees
ER
EF
"""
BIBTEX = r"""@article{m1, title = {{M}oss}, author = {Ng, A. and Roe, B.}, year = 2024,
  abstract = {On \emph{walls},
  in a second line.}, doi = {10.1234/moss}}
@book{m1, TITLE = "Bees"}
"""


ENDNOTE = """%0 Journal Article
%A Ng, A.
%A Roe, B.
%T Moss
%D 2024
%X On walls,
in a second line.
%R 10.1234/moss

%0 Book
%T Bees
"""
ENDNOTE_XML = """<?xml version="1.0" encoding="UTF-8" ?><xml><records><record>
<contributors><authors><author><style>Ng, A.</style></author><author>Roe, B.</author></authors></contributors>
<titles><title><style>Mo</style><style face="italic">ss</style></title></titles><dates><year>2024</year></dates>
<abstract>On walls,\x0bin a second line.</abstract><electronic-resource-num>10.1234/moss</electronic-resource-num>
</record><record><titles><title>Bees</title></titles></record></records></xml>"""


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    ("extension", "content"),
    [
        ("ris", RIS),
        ("nbib", MEDLINE),
        ("isi", WEB_OF_SCIENCE),
        ("bib", BIBTEX),
        ("enw", ENDNOTE),
        ("xml", ENDNOTE_XML),
    ],
    ids=["ris", "nbib", "isi", "bib", "enw", "xml"],
)
def test_references(extension, content, named):
    name, content = (
        (f"a.{extension}", content) if named else ("a.txt", content.replace("\n", "\r\n").encode("utf-16"))
    )
    first, second, *_ = records(name, content)
    assert (first.title, first.text, second.title) == ("Moss", "On walls, in a second line.", "Bees")
    expected = {"authors": ["Ng, A.", "Roe, B."], "year": 2024, "doi": "10.1234/moss"}
    assert expected.items() <= first.metadata.items()
    assert causes(name, content) == []


def test_ris_without_an_end_tag_and_with_decisions():
    found = [
        (record.line, record.title, record.metadata.get("asreview_label")) for record in records("a.ris", RIS)
    ]
    assert found == [(5, "Moss", 1), (19, "Bees", 0), (22, "Frost", None)]


def test_bibtex_reports_a_broken_entry_and_reads_latex():
    content = '@article{a, title = {Open\n\n@article{b, title = {M{\\"u}ller: 5% & more}}\n'
    assert causes("a.bib", content) == [("", 1, Cause.DAMAGED)]
    assert [record.title for record in records("a.bib", content)] == ["Müller: 5% & more"]


def test_ris_tags_without_a_field_are_kept():
    lines = [
        "TY  - CHAP",
        "TI  - Moss",
        "T2  - Handbook",
        "J2  - Hb",
        "T3  - Series",
        "IS  - 1.10",
        "PY  - 2019///",
    ]
    lines += ["C1  - pilot", "UR  - https://a.example", "UR  - https://b.example", "N1  - mine", "ER  - "]
    assert records("a.ris", "\n".join(lines))[0].metadata == {
        "type": "CHAP",
        "year": 2019,
        "journal": "Handbook",
        "series": "Series",
        "issue": "1.10",
        "url": "https://a.example",
        "notes": ["mine"],
        "ris_j2": ["Hb"],
        "ris_c1": ["pilot"],
        "ris_ur": ["https://a.example", "https://b.example"],
    }


def test_mesh_terms_and_notes_are_kept():
    [record] = records("a.nbib", "PMID- 1\nTI  - Moss\nMH  - *Bryophyta/growth\nMH  - Roofs\nGN  - Checked\n")
    assert record.metadata == {"mesh": ["*Bryophyta/growth", "Roofs"], "notes": ["Checked"]}


@pytest.mark.parametrize(
    "wrapped", ["OR - 1.5 and", "OR  - 1.5 and", "ER - positive and", "AD - related and"]
)
def test_a_wrapped_ris_line_that_starts_like_a_tag(wrapped):
    [record] = records(
        "a.ris", f"TY  - JOUR\nTI  - Moss\nAB  - Good with\n{wrapped}\nmore.\nPY  - 2020\nER  - \n"
    )
    assert (record.text, record.metadata["year"]) == (f"Good with {wrapped} more.", 2020)


@pytest.mark.parametrize(
    ("abstract", "is_text"),
    [
        ("[No abstract available]", False),
        ("Abstract not available.", False),
        ("N/A", False),
        ("This article does not have an abstract", False),
        ("No abstract art was shown.", True),
    ],
)
def test_a_placeholder_for_an_abstract_is_no_text(abstract, is_text):
    assert (
        records("a.ris", f"TY  - JOUR\nTI  - Moss\nAB  - {abstract}\nER  - \n")[0].text == abstract * is_text
    )


def test_bibtex_strings_and_corporate_authors():
    content = '@string{JML = "Journal of Mosses"}\n@article{a, title = "Part # one: " # jml, '
    content += (
        "journal = JML # { Letters}, author = {{Food and Drug Office} AND\n Ng, A.}, publisher = {jml}}"
    )
    [record] = records("a.bib", content)
    assert record.title == "Part # one: Journal of Mosses"
    assert record.metadata == {
        "type": "article",
        "authors": ["Food and Drug Office", "Ng, A."],
        "journal": "Journal of Mosses Letters",
        "publisher": "jml",
    }


@pytest.mark.parametrize("odd", [r"\url{http://a.example/b_c} costs $5", r"\href{x}", r"\frac", r"\verb"])
def test_one_odd_bibtex_field_costs_nothing_else(odd):
    content = f"@article(a, title = {{Moss}}, abstract = {{On walls {odd}}}, year = 2020)\n@book{{b, title = {{Bees}}}}"
    first, second = records("a.bib", content)
    assert (first.title, first.metadata["year"], second.title) == ("Moss", 2020, "Bees")
    assert first.text.startswith("On walls")


PUBMED = """1. J Roof Ecol. 2019 Mar 4;4(2):11-19. doi:
10.5555/moss.1.

Moss on slate
roofs.

[Article in German]

Lind A(1)(2), Moor B(2).

Author information:
(1)Example Institute.

We measured moss.

2. Then we weighed it.

Copyright © 2019 Example Press.

DOI: 10.5555/moss.1
PMID: 901 [Indexed for MEDLINE]

Conflict of interest statement: None.


2. J Air Stud. 2021 Jan;9(1):1-7.

Lichen.

[No authors listed]

PMID: 902
"""


def test_pubmed_abstracts_as_text():
    assert triples("abstract-moss-set.txt", PUBMED) == [
        ("901", "Moss on slate roofs.", "We measured moss.\n2. Then we weighed it."),
        ("902", "Lichen.", ""),
    ]
    expected = {"authors": ["Lind A", "Moor B"], "journal": "J Roof Ecol", "date": "2019-03-04", "year": 2019}
    assert (expected | {"doi": "10.5555/moss.1"}).items() <= records("a.txt", PUBMED)[0].metadata.items()
