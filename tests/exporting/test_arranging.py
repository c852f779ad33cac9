"""A folder that stays sorted."""

import os
import shutil
import sys
import time
from pathlib import Path

import pytest

import docman
from docman.exporting import watching

LAYOUT = "{category}/{sender}/{year}"
TEXTS = {
    "a.txt": "Invoice for plumbing\nDate: 2023-04-05\nAmount due for pipes and valves",
    "b.txt": "Contract of lease\nDate: 2024-06-07\nThe tenant rents the flat",
}


def tree(root="sorted"):
    return sorted(
        path.relative_to(root).as_posix() for path in Path(root).rglob("[!.]*") if not path.is_dir()
    )


def id_of(collection, word):
    (hit,) = collection.search(word)
    return hit.id


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(watching, "_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(watching, "_QUIET_SECONDS", 0.05)


@pytest.fixture
def papers(empty):
    Path("inbox").mkdir()
    for name, text in TEXTS.items():
        Path("inbox", name).write_text(text)
    empty.add_files("inbox")
    for word, category, sender in (("plumbing", "invoice", "Pipes/Co"), ("lease", "contract", "Lund")):
        empty.label([id_of(empty, word)], category)
        empty.label([id_of(empty, word)], sender, group="sender")
    empty.arrange("sorted", LAYOUT)
    return empty


def test_it_follows_the_labels_and_remembers_its_layout(papers, run):
    assert tree() == ["contract/Lund/2024/b.txt", "invoice/Pipes_Co/2023/a.txt"]
    assert not papers.arrange("sorted").has_news
    papers.rename_category("invoice", "bill")
    papers.remove([id_of(papers, "lease")])
    assert "0 placed, 1 moved, 1 removed" in run("arrange", "sorted").stdout
    assert tree() == ["bill/Pipes_Co/2023/a.txt"]
    assert [path.name for path in Path("sorted").glob("[!.]*")] == ["bill"]
    assert {path.name: path.read_text() for path in Path("inbox").iterdir()} == TEXTS


def test_it_touches_only_what_it_put_there_unchanged(papers):
    Path("sorted/all").mkdir()
    Path("sorted/all/a.txt").write_text("mine")
    Path("sorted/invoice/Pipes_Co/2023/mine.txt").write_text("mine")
    Path("sorted/contract/Lund/2024/b.txt").write_text("my remarks")
    shutil.copytree("sorted/invoice/Pipes_Co/2023", "sorted/my copy")
    os.utime("sorted/invoice/Pipes_Co/2023/a.txt", (0, 0))  # as a cloud drive may
    assert papers.arrange("sorted", "all").left == (str(Path("sorted/contract/Lund/2024/b.txt").resolve()),)
    assert tree() == [
        *("all/a (2).txt", "all/a.txt", "all/b.txt", "contract/Lund/2024/b.txt"),
        *("invoice/Pipes_Co/2023/mine.txt", "my copy/a.txt", "my copy/mine.txt"),
    ]
    assert Path("sorted/all/a.txt").read_text() == "mine"


def test_the_last_copy_of_a_file_is_moved_but_never_deleted(papers):
    shutil.rmtree("inbox")
    papers.arrange("sorted", "{year}", query="plumbing")
    assert tree() == ["2023/a.txt", "contract/Lund/2024/b.txt"]


def test_a_file_that_changed_since_it_was_read_is_not_filed_under_the_old_label(papers):
    Path("inbox/a.txt").write_text("Something else altogether")
    assert papers.arrange("other").as_text == (id_of(papers, "plumbing"),)
    assert ["plumbing" in path.read_text() for path in Path("other/invoice").glob("*.txt")] == [True]


def test_an_edited_original_and_a_deleted_copy_are_placed_anew(papers):
    Path("inbox/a.txt").write_text(TEXTS["a.txt"] + " paid")
    Path("sorted/contract/Lund/2024/b.txt").unlink()
    arranged = papers.arrange("sorted", inboxes="inbox")
    assert (arranged.placed, arranged.removed, len(tree())) == (2, 0, 2)
    assert Path("sorted/invoice/Pipes_Co/2023/a.txt").read_text().endswith("paid")


def test_guesses_lie_apart_until_they_are_decided(collection):
    collection.label(["space-1"], "space")
    collection.label(["cooking-1"], "cooking")
    guess = collection.predictions(category="space", status="suggested")[0].id
    assert collection.arrange("sorted").guessed == len(tree("sorted/guessed by docman")) > 0
    assert [name.split()[0] for name in tree("sorted/space")] == ["space-1"]
    collection.label([guess], "space")
    collection.arrange("sorted")
    assert {name.split()[0] for name in tree("sorted/space")} == {"space-1", guess}
    assert len(tree()) == collection.count()


@pytest.mark.parametrize("links", [False, True])
def test_it_is_not_read_back(papers, links):
    papers.arrange("sorted", links=links)
    assert Path("sorted/contract/Lund/2024/b.txt").is_symlink() == links
    Path("sorted/contract/new.txt").write_text("Dropped here by hand")
    papers.add_files([".", "sorted", "sorted/contract"])
    assert papers.count() == 3
    with docman.open(".rebuilt", create=True) as rebuilt:
        rebuilt.add_files(".")
        assert rebuilt.count() == 3
        with pytest.raises(docman.InputError, match="Another collection"):
            rebuilt.arrange("sorted")


def test_a_document_lies_under_each_of_its_tags(papers):
    for tag in ("tax", "house"):
        papers.label([id_of(papers, "plumbing")], tag, group="tags")
    papers.arrange("sorted", "{tags}", query="plumbing")
    assert tree() == ["house/a.txt", "tax/a.txt"]


@pytest.mark.parametrize("failing", [1, 2])
def test_a_round_that_is_cut_off_is_finished_by_the_next(papers, monkeypatch, failing):
    def rename(path, target):
        calls.append(path)
        if len(calls) == failing:
            raise KeyboardInterrupt
        os.rename(path, target)  # noqa: PTH104

    calls = []
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", rename)
        papers.arrange("sorted", "{year}")
    papers.arrange("sorted", "{year}")
    assert tree() == ["2023/a.txt", "2024/b.txt"]


@pytest.mark.parametrize(
    "layout", ["{categroy}", "../{year}", "/{year}", "{year", "{}", "{year:>9}", "a//b", ""]
)
def test_a_faulty_layout_changes_nothing(papers, layout):
    before = tree()
    with pytest.raises(docman.InputError, match="layout"):
        papers.arrange("sorted", layout)
    assert not papers.arrange("sorted").has_news and tree() == before


def test_watching_places_arrivals_and_follows_labels(papers):
    rounds = papers.keep_arranged("sorted", "{category}", inboxes="inbox")
    next(rounds)
    Path("inbox/c.txt").write_text("Bill for heating")
    Path("inbox/d.txt.crdownload").write_text("Half a downl")
    assert next(rounds).imported.added == 1
    papers.label([id_of(papers, "heating")], "energy")
    next(rounds)
    assert tree() == ["contract/b.txt", "energy/c.txt", "invoice/a.txt"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells which files are open")
def test_a_file_waits_while_it_is_open_for_writing(papers):
    with Path("inbox/c.txt").open("w") as file:
        print("The first page", file=file, flush=True)
        assert papers.arrange("sorted", inboxes="inbox").imported.added == 0
    assert papers.arrange("sorted").imported.added == 1


def test_a_file_waits_while_it_grows(papers, monkeypatch):
    def grow(seconds):
        with Path("inbox/c.txt").open("a") as file:
            file.write("more ")

    grow(0)
    monkeypatch.setattr(watching, "_QUIET_SECONDS", 3600)
    with monkeypatch.context() as patch:
        patch.setattr(time, "sleep", grow)
        arranged = papers.arrange("sorted", inboxes="inbox")
    assert (arranged.imported.added, arranged.imported.gone) == (0, ())
