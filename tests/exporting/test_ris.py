from pathlib import Path

import docman

CHAPTER = """\
TY  - BOOK
AU  - Vale, Ida
AU  - Orr, Sam
A2  - Pike, Lou
TI  - Lichen on granite
T2  - Stone and weather
T3  - Field guides
ET  - 3
CY  - Sampleford
PY  - 2021
DA  - 2021/06/07
SP  - 4
EP  - 9
AD  - Institute of Samples
J2  - Stone Weath
AB  - We counted lichens on ninety stones.
C1  - first round
LB  - box 7
L1  - internal-pdf://7/vale.pdf
UR  - https://example.org/1
UR  - https://example.org/2
KW  - lichen
N1  - ASReview_relevant
N1  - read again
N1  - asreview_note: "checked"
DO  - https://doi.org/10.5555/lichen.7
ER  - 
"""  # noqa: W291


def lines(path):
    return [line for line in Path(path).read_text(encoding="utf-8").splitlines() if line]


def test_every_imported_line_is_exported_and_a_second_round_changes_nothing(empty):
    Path("in.ris").write_text(CHAPTER)
    empty.add_files("in.ris")
    empty.export("out.ris")
    assert set(lines("in.ris")) <= set(lines("out.ris"))
    with docman.open("other", create=True) as other:
        other.add_files("out.ris")
        other.export("again.ris")
    assert lines("again.ris") == lines("out.ris")


def test_mesh_terms_become_keywords(empty):
    Path("in.nbib").write_text("PMID- 1\nTI  - Moss\nAB  - It grows.\nOT  - roofs\nMH  - Bryophyta/growth\n")
    empty.add_files("in.nbib")
    empty.export("out.ris")
    assert [line for line in lines("out.ris") if line.startswith("KW")] == [
        "KW  - roofs",
        "KW  - Bryophyta/growth",
    ]
