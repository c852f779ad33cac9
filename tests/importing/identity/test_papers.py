"""The same paper from two databases is one document, which can be split again."""

import pytest

ABSTRACT = "We measured moss cover on 40 roofs over five winters and found more on the north side."
OTHER_ABSTRACT = "Traps on six towers caught fern spores mostly in late summer."
PAPER = {
    "TI": "Moss growth on slate roofs",
    "AU": "Lind, A.",
    "PY": 2019,
    "DO": "10.5555/p.0",
    "AB": ABSTRACT,
}


def ris(*papers):
    lines = (
        ["TY  - JOUR", *(f"{tag}  - {value}" for tag, value in (PAPER | paper).items() if value), "ER  - \n"]
        for paper in papers
    )
    return "\n".join(line for record in lines for line in record)


@pytest.mark.parametrize(
    ("second", "documents", "unsure"),
    [
        ({"TI": "Moss growth on <i>slate</i> roofs.", "DO": "https://doi.org/10.5555/P.0"}, 1, 0),
        ({"AB": f"{ABSTRACT} © 2019 Example Press.", "PY": 2020, "AU": ""}, 1, 0),
        ({"DO": "", "TI": "MOSS GROWTH ON SLATE-ROOFS", "AU": "Ada Lind", "AB": ""}, 1, 0),
        ({"TI": "[Mooswuchs auf Schieferdächern]"}, 1, 0),
        ({"DO": "", "AB": OTHER_ABSTRACT}, 2, 1),
        ({"DO": "", "AB": ABSTRACT.replace("40", "65")}, 2, 1),
        ({"DO": "10.5555/p.1", "AB": f"{ABSTRACT} Again."}, 2, 0),
        ({"DO": "", "PY": 2021, "AB": ""}, 2, 0),
        ({"DO": "", "AU": "Marsh, B.", "AB": ""}, 2, 0),
        ({"TI": "Fern spores in city air", "AB": OTHER_ABSTRACT}, 2, 0),
    ],
    ids=[
        *("DOI", "DOI and notice", "title, year and author", "translated", "other abstract", "other figures"),
        *("other DOI", "other year", "other author", "DOI of a conference"),
    ],
)
def test_whether_two_records_are_one_paper(empty, write, second, documents, unsure):
    write("a.ris", ris({}))
    write("b.ris", ris(second))
    imported = empty.add_files("in")
    assert (empty.count(), imported.added, imported.joined) == (documents, documents, 2 - documents)
    assert imported.unsure == unsure


def test_rows_for_the_sections_of_one_paper_stay_apart(empty, write):
    assert empty.add_files(write("a.ris", ris({}, {"AB": OTHER_ABSTRACT}))).added == 2


def test_errata_without_abstracts_are_no_copies(empty, write, find):
    empty.add_files(write("a.ris", ris(*({"TI": "Erratum", "AB": "", "DO": f"10.5555/e{n}"} for n in "12"))))
    empty.label(find("doi:e1"), "kept")
    assert find("status:labeled") == find("doi:e1")


@pytest.fixture
def joined(empty, write, find):
    """A paper that was labelled without its abstract, which a second database then had."""
    empty.add_files(write("scopus.ris", ris({"ID": "s", "AB": ""})))
    empty.label(["s"], "relevant")
    assert empty.add_files(write("pubmed.ris", ris({"ID": "p"}))).joined == 1


def test_one_document_has_the_label_the_abstract_and_both_sources(empty, find, joined):
    assert find("label:relevant winters source:scopus source:pubmed id:s") == ["p"]
    assert [(one.id, one.gone) for one in empty.sources("s")] == [("p", False), ("s", False)]
    assert empty.categories()[0].labeled == 1
    again = empty.add_files("in", reread=True)
    assert (again.added, again.updated, again.unchanged, again.joined) == (0, 0, 2, 0)


def test_a_split_lasts_and_leaves_the_label_where_it_was_given(empty, find, joined):
    empty.split("p")
    assert (find("*"), find("label:relevant")) == (["p", "s"], ["s"])
    assert (empty.add_files("in", reread=True).unsure, empty.count()) == (0, 2)


def test_a_paper_is_not_gone_while_any_file_has_it(empty, write, find, joined):
    write("third.ris", ris({"ID": "t", "AB": f"{ABSTRACT} © 2019"}))
    empty.add_files("in")
    write("pubmed.ris", "").unlink()
    imported = empty.add_files("in", remove_gone=True)
    assert (imported.gone, find("label:relevant"), empty.document("p").id) == ((), ["t"], "t")


def test_removing_a_paper_erases_and_keeps_out_every_source(empty, write, find, joined):
    empty.add_files(write("third.ris", ris({"ID": "t", "AB": f"{ABSTRACT} Xylophone."})))
    empty.remove(["s"])
    for path in empty.folder.rglob("*"):
        assert path.is_dir() or b"xylophone" not in path.read_bytes().lower(), path
    assert (empty.add_files("in", reread=True).left_out, empty.count()) == (3, 0)


def test_papers_that_were_decided_differently_are_asked_about(empty, write):
    empty.add_files(
        [write("a.ris", ris({"ID": "a"})), write("b.ris", ris({"ID": "b", "DO": "", "PY": "", "AB": ""}))]
    )
    empty.label(["a"], "relevant")
    empty.reject(["b"], "relevant")
    imported = empty.add_files(write("b.ris", ris({"ID": "b", "DO": "", "AB": ""})))
    assert (imported.joined, [pair.reason for pair in empty.unsure_pairs()]) == (0, ["same paper"])


def test_a_label_column_labels_the_one_document_unless_its_records_disagree(empty, write, find):
    for name, cells in {"a": ("", 1), "b": (1, 0)}.items():
        rows = (f"{name}{n},Paper {n},10.5555/{n},{cell}" for n, cell in enumerate(cells))
        write(f"{name}.csv", "\n".join(["id,title,doi,included", *rows]))
    (problem,) = empty.add_files("in", labels="included").labels.problems
    assert (find("status:labeled"), "a1" in problem) == (["a0"], True)
