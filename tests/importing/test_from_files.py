import json
import os
import subprocess
from types import SimpleNamespace

import files
import pytest

import docman
from docman import Cause
from docman.importing import extraction
from docman.readers import reading, scans


@pytest.fixture
def opened_files(monkeypatch):
    """The names of the files that are read."""
    names, cut_up = [], reading.cut_up
    monkeypatch.setattr(reading, "cut_up", lambda source: names.append(source.name) or cut_up(source))
    return names


def standing(collection):
    return sorted((label.id, label.verdict, label.category) for label in collection.labels())


def test_everything_is_accounted_for_and_can_be_seen_again(run, write):
    write("a.txt", "Moss on walls")
    write("copy.md", "Moss on walls")
    write("t.csv", "Title,Abstract\nBees,On pears\nToo,many,cells\n")
    write("empty.txt", "")
    locked = write("locked.pdf", files.locked_pdf())
    first = run("add", "in", status=1)
    assert (
        first.stdout
        == "2 added, 0 updated, 0 unchanged, 1 duplicate, 3 skipped (1 empty, 1 encrypted, 1 damaged).\n"
    )
    assert "t.csv: title: Title, text: Abstract, id: (none)" in first.stderr
    assert "t.csv, line 3: damaged" in first.stderr
    again = json.loads(run("add", "in", "--json", status=1).stdout)
    assert (again["unchanged"], again["failed"], len(again["skipped"])) == (3, True, 3)
    assert [json.loads(line) for line in run("skipped", "--json").stdout.splitlines()] == again["skipped"]
    write("t.csv", "Title,Abstract\nBees,On pears\n")
    locked.unlink()
    run("add", "in")
    assert run("skipped").stdout == f"in{os.sep}empty.txt: empty (the file has no content)\n"


def test_a_mistyped_path_makes_no_collection(run, tmp_path):
    assert "no file or folder" in run("add", "nothing", status=1).stderr
    assert list(tmp_path.iterdir()) == []


def test_one_small_text_file_starts_no_process(empty, write, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    assert empty.add_files(write("a.txt", "Moss")).added == 1


def test_only_what_changed_is_read(empty, write, opened_files):
    write("a.txt", "Moss")
    edited = write("b.txt", "Bees")
    empty.add_files("in")
    times = edited.stat().st_atime_ns, edited.stat().st_mtime_ns
    os.utime(write("b.txt", "Beds"), ns=times)
    opened_files.clear()
    imported = empty.add_files("in")
    assert (opened_files, imported.updated, imported.unchanged) == (["b.txt"], 1, 1)


def test_gone_files_are_removed_only_when_asked_and_come_back_with_labels(empty, write):
    path = write("a.txt", "Moss")
    empty.add_files("in")
    id = empty.search("moss")[0].id
    empty.label([id], "plants")
    path.unlink()
    assert (empty.add_files("in").gone, empty.count()) == ((id,), 1)
    assert (empty.add_files("in", remove_gone=True).removed, empty.count()) == (1, 0)
    assert empty.add_files("in").gone == ()
    write("b.txt", "Moss")
    assert empty.add_files("in").added == 1
    assert [hit.id for hit in empty.search("label:plants")] == [id]


def test_what_cannot_be_read_is_not_gone(empty, write):
    empty.add_files(write("t.csv", "text\nMoss\nBees\n"))
    imported = empty.add_files(write("t.csv", "unknown\nMoss\nBees\n"), remove_gone=True)
    assert (imported.failed, imported.gone, empty.count()) == (True, (), 2)


def test_hidden_folders_loops_pipes_and_the_collection_are_passed_over(write, tmp_path):
    write("sub/a.txt", "Moss")
    write(".git/b.txt", "Hidden")
    write("~$lock.docx", "x")
    (tmp_path / "in/sub/loop").symlink_to(tmp_path / "in")
    (tmp_path / "in/self").symlink_to("self")
    (tmp_path / "in/alias").symlink_to("sub")
    os.mkfifo(tmp_path / "in/pipe")
    with docman.open("in/archive", create=True) as collection:
        collection.search("x")
        imported = collection.add_files(["in", "in/sub/a.txt"])
        assert (imported.added, imported.duplicates) == (1, 0)
        assert [(one.file, one.cause) for one in imported.skipped] == [
            (str(tmp_path / "in/pipe"), Cause.UNSUPPORTED)
        ]
        assert collection.document(collection.search("moss")[0].id).source == str(tmp_path / "in/sub/a.txt")


def test_the_original_is_only_ever_the_file_that_was_read(empty, write, tmp_path):
    path, link = write("a.txt", "Moss"), tmp_path / "in/b.txt"
    for name in ("Bees", "Private"):
        (tmp_path / name).write_text(name)
    link.symlink_to(tmp_path / "Bees")
    empty.add_files("in")
    ids = [empty.search(word)[0].id for word in ("moss", "bees")]
    assert list(map(empty.original, ids)) == [path, link]
    for replaced in (path, link):
        replaced.unlink()
        replaced.symlink_to(tmp_path / "Private")
    assert list(map(empty.original, ids)) == [None, None]
    empty.export_folders("out")
    assert sorted(copy.read_text() for copy in tmp_path.glob("out/*/*")) == ["Bees\n", "Moss\n"]


def test_file_names_stay_text(empty, run, write):
    write("\x1b[2J[red]a.bin", bytes(range(256)))
    assert "\x1b" not in run("add", "in", status=1).output + run("skipped").output


def test_maildir_folders_become_labels(empty, write, tmp_path):
    write("cur/1.host", files.mail("One", "Moss"))
    write(".Bills/cur/2.host", files.mail("Two", "Invoice"))
    write("tmp/3.host", files.mail("Three", "Half written"))
    write("dovecot-uidlist", "3 V1")
    for name in ("new", ".Bills/new"):
        (tmp_path / "in" / name).mkdir()
    assert empty.add_files("in", labels_from_folders=True).added == 2
    assert [hit.title for hit in empty.search("label:Bills from:zoe date:[2024-03-01 TO 2024-03-31]")] == [
        "Two"
    ]
    assert len(empty.labels()) == 1


@pytest.mark.parametrize("inside", [None, "Notes on the plan", files.mail("One", "Moss")])
def test_folders_named_cur_and_new_hide_no_other_file(empty, write, tmp_path, inside):
    write("top.txt", "An overview")
    write("old/a.txt", "The old plan")
    write("tmp/a.txt", "A draft")
    for name in ("cur", "new"):
        (tmp_path / "in" / name).mkdir()
    if inside:
        write("cur/1.host" if isinstance(inside, bytes) else "cur/a.txt", inside)
    assert empty.add_files("in").added == 3 + bool(inside)


def test_a_drive_without_inode_numbers_keeps_its_subfolders(empty, write, tmp_path, monkeypatch):
    for name in ("a/1.txt", "b/2.txt", "b/c/3.txt"):
        write(name, f"The file {name}")
    (tmp_path / "in/b/loop").symlink_to(tmp_path / "in")
    stat = os.stat

    def without_inode(path, **options):
        status = stat(path, **options)
        fields = {name: getattr(status, name) for name in dir(status) if name.startswith("st_")}
        return (
            SimpleNamespace(**fields | {"st_ino": 0})
            if str(path).startswith(str(tmp_path / "in"))
            else status
        )

    monkeypatch.setattr(os, "stat", without_inode)
    imported = empty.add_files("in")
    assert (imported.added, imported.duplicates) == (3, 0)


def test_labels_follow_a_file_to_another_folder(empty, write, tmp_path):
    path = write("plants/2024/a.txt", "Moss")
    write("animals/b.txt", "Bees")
    write("loose.txt", "Frost")
    assert empty.add_files("in", labels_from_folders=True).labels.created == ("animals", "plants")
    path.rename(tmp_path / "in/animals/a.txt")
    empty.add_files(["in/plants", "in/animals"], labels_from_folders=True)
    assert [label.category for label in empty.labels()] == ["animals", "animals"]


def test_a_label_column_is_imported_when_asked_and_never_overrules_a_person(empty, write):
    path = write("t.csv", "id,text,Kind\n1,Moss,plant\n2,Bees,plant\n3,Frost,\n")
    assert empty.add_files(path).labels is None
    assert (empty.labels(), empty.search("plant")) == ([], [])
    assert empty.add_files(path, labels="kind").labels.labeled == 2
    empty.label(["2"], "animal")
    again = empty.add_files(path, labels="kind")
    assert (again.unchanged, again.labels.labeled, again.labels.unchanged, again.labels.kept) == (3, 0, 1, 1)
    assert standing(empty) == [("1", "is", "plant"), ("2", "is", "animal")]
    empty.undo()
    empty.undo()
    assert (empty.labels(), empty.categories()) == ([], [])


def test_a_missing_label_column_fails_and_names_the_others(empty, run, write):
    write("t.csv", "text,kind\nMoss,plant\n")
    assert "Those that do: kind." in run("add", "in", "--labels", "knd", status=1).stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.jsonl", '{"id": 1, "text": "Moss", "kind": ["green", "soft"]}'),
        ("t.csv", "id,text,kind\n1,Moss,green; soft\n"),
        ("t.csv", "id,text,kind\n1,Moss,\"['green', 'soft']\"\n"),
    ],
)
def test_several_labels_are_tags(empty, run, write, name, content):
    write(name, content)
    if "[" in content:
        assert "--tag" in run("add", "in", "--labels", "kind", status=1).stderr
    run("add", "in", "--labels", "kind", "--tag")
    assert standing(empty) == [("1", "is", "green"), ("1", "is", "soft")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", ",id,title,included,asreview_label\n0,1,Moss,0,1.0\n1,2,Bees,1,0.0\n2,3,Frost,1,\n"),
        ("t.csv", "id,title,label_included\n1,Moss,1\n2,Bees,0\n3,Frost,-1\n"),
        (
            "t.ris",
            "".join(
                f"TY  - GEN\nID  - {n}\nTI  - T{n}\nN1  - ASReview_{decision}\nER  - \n"
                for n, decision in enumerate(["relevant", "irrelevant", "not_seen"], 1)
            ),
        ),
    ],
)
def test_asreview_decisions(empty, write, name, content):
    empty.add_files(write(name, content), labels="asreview")
    assert standing(empty) == [("1", "is", "relevant"), ("2", "is not", "relevant")]


def test_chosen_columns_are_remembered(empty, run, write):
    write("t.csv", "name,story\nMoss,On walls\n")
    assert "the columns are name, story" in run("add", "in", status=1).stderr
    write("other.csv", "text\nFrost\n")
    assert "other.csv: unclear" in run("add", "in", "--title", "name", "--text", "story", status=1).stderr
    write("t.csv", "name,story\nMoss,On walls\nBees,On pears\n")
    assert run("add", "in", "--date-order", "dmy").stdout.startswith("2 added, 0 updated, 1 unchanged")


def test_a_label_column_does_not_turn_into_a_title_later(empty, write):
    empty.add_files(write("t.csv", "subject,text\nplants,Moss\n"), labels="subject")
    assert (empty.add_files("in", reread=True).unchanged, empty.search("plants")) == (1, [])


@pytest.mark.skipif(not scans.can_recognize(), reason="Tesseract is not installed")
def test_scans_are_read_once_tesseract_is_there(empty, write, monkeypatch):
    write("scan.pdf", files.scanned_pdf("Invoice for lanterns"))
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert [one.cause for one in empty.add_files("in").skipped] == [Cause.NEEDS_OCR]
    assert (empty.add_files("in").added, empty.skipped(), len(empty.search("lanterns"))) == (1, [], 1)


def test_ctrl_c_keeps_what_was_done_and_the_rest_follows(empty, write, monkeypatch):
    write("t.csv", "id,text\n" + "".join(f"{n},Row {n} {'moss ' * 600}\n" for n in range(400)))
    monkeypatch.setattr(extraction, "_JOB_BYTES", 400_000)

    def press_ctrl_c(task, done, total):
        if done > 200:
            raise KeyboardInterrupt

    with docman.open(empty.folder, progress=press_ctrl_c) as collection, pytest.raises(KeyboardInterrupt):
        collection.add_files("in")
    done = empty.count()
    imported = empty.add_files("in")
    assert 0 < done < 400
    assert (imported.unchanged, imported.added, empty.document("399").text[:7]) == (
        done,
        400 - done,
        "Row 399",
    )


@pytest.mark.parametrize(
    ("cells", "category", "labels", "problems"),
    [
        ("1.1 1.10 2", None, ["is 1.1", "is 1.10", "is 2"], 0),
        ("-1 0 1", None, ["is -1", "is 0", "is 1"], 0),
        ("-1 1", "good", ["is not good", "is good"], 0),
        ("-1 0 1", "good", ["is not good", "is good"], 1),
    ],
)
def test_label_cells_are_neither_merged_nor_dropped_unsaid(empty, write, cells, category, labels, problems):
    write(
        "t.csv", "id,text,code\n" + "".join(f"{n},Row {n},{cell}\n" for n, cell in enumerate(cells.split()))
    )
    imported = empty.add_files("in", labels="code", category=category)
    assert [f"{one.verdict} {one.category}" for one in empty.labels()] == labels
    assert len(imported.labels.problems) == problems


def test_a_song_in_the_folder_is_passed_over(empty, run, write):
    write("a.txt", "Moss")
    write("song.mp3", b"ID3")
    assert "1 passed over" in run("add", "in").output


def test_the_name_of_an_export_is_no_word_of_its_records(empty, write):
    write("moss-set.csv", "text\nMoss on roofs\nLichen on walls\n")
    empty.add_files("in")
    assert [empty.document(hit.id).text for hit in empty.search("moss")] == ["Moss on roofs"]
