"""A removed document stays out until it is asked back."""

import json
from pathlib import Path

import pytest

PRIVATE = "A private diagnosis of a long illness that was added to the archive by mistake last spring."


@pytest.fixture
def removed(empty):
    """The id of a labelled file that was removed."""
    Path("in").mkdir()
    Path("in/a.txt").write_text(PRIVATE)
    Path("in/b.txt").write_text("The lease of the flat.")
    empty.add_files("in")
    id = empty.search("diagnosis")[0].id
    empty.label([id], "health")
    empty.remove([id])
    return id


@pytest.mark.parametrize(
    "change",
    [
        lambda path: None,
        lambda path: path.write_text(PRIVATE),
        lambda path: path.write_text(PRIVATE.replace("long", "short") + " Seen again."),
        lambda path: path.rename("in/moved.txt"),
        lambda path: Path("in/copy.txt").write_text(PRIVATE),
    ],
    ids=["unchanged", "saved again", "edited", "moved", "copied"],
)
def test_it_stays_out(empty, removed, change):
    change(Path("in/a.txt"))
    for reread in (False, False, True):
        imported = empty.add_files("in", reread=reread)
        assert (imported.added, imported.unchanged, imported.left_out) == (0, 1, len(empty.removed()))
    assert empty.search("diagnosis") == []


def test_another_document_under_its_name_comes_in_unlabelled(empty, removed):
    Path("in/a.txt").write_text("An invoice for forty paper lanterns, to be paid by the end of the month.")
    assert (empty.add_files("in").added, empty.search("label:health")) == (1, [])


def test_it_is_brought_back_with_its_label(empty, run, removed):
    assert "`docman removed`" in run("add", "in").stdout
    assert "docman removed" in run("show", removed, status=1).stderr
    assert json.loads(run("removed", "--json").stdout)["id"] == removed
    assert "Brought back 1 document" in run("bring-back", "-", input=run("removed").stdout).stdout
    assert ([hit.id for hit in empty.search("label:health")], empty.removed()) == ([removed], [])


def test_one_whose_file_is_away_returns_with_it(empty, removed):
    away = Path("in/a.txt").rename("away.txt")
    assert empty.bring_back([removed]) == []
    empty.add_files(away)
    assert empty.document(removed).text == PRIVATE


def test_removing_one_of_two_copies_leaves_the_other_with_the_answer(empty):
    for name in ("a.txt", "b.txt"):
        Path(name).write_text(PRIVATE)
    empty.add_files(["a.txt", "b.txt"])
    first, second = (hit.id for hit in empty.search("*"))
    empty.label([first], "health")
    empty.remove([first])
    empty.add_files(["a.txt", "b.txt"], reread=True)
    assert [hit.id for hit in empty.search("label:health")] == [second]


EDITED = f"{PRIVATE} Seen again."


def test_it_stays_out_when_its_file_is_both_moved_and_edited(empty, removed):
    Path("in/a.txt").unlink()
    Path("in/old").mkdir()
    Path("in/old/a.txt").write_text(EDITED)
    for reread in (False, True):
        assert (empty.add_files("in", reread=reread).left_out, empty.search("diagnosis")) == (1, [])
    empty.bring_back([removed])
    assert empty.document(removed).text == EDITED


def test_a_like_document_under_another_name_comes_in(empty, removed):
    Path("in/a.txt").unlink()
    Path("in/next month.txt").write_text(EDITED)
    assert empty.add_files("in").added == 1


@pytest.mark.parametrize("table", ["a.csv", "renamed.csv"])
@pytest.mark.parametrize("numbered", [False, True])
def test_a_row_stays_out_when_it_is_both_moved_and_edited(empty, table, numbered):
    def write(name, *texts):
        rows = [f"{number},{text}" if numbered else text for number, text in enumerate(texts)]
        Path(name).write_text("\n".join(["id,text" if numbered else "text", *rows]))

    write("a.csv", PRIVATE, "The lease of the flat", "A bill for gas")
    empty.add_files("a.csv")
    empty.remove([empty.search("diagnosis")[0].id])
    Path("a.csv").unlink()
    write(table, "A letter from the school", "A bill for gas", "The lease of the flat", EDITED)
    imported = empty.add_files(table)
    assert (imported.added, imported.left_out, empty.search("diagnosis")) == (1, 1, [])
