"""Ordinary slips at the command line lose nothing, and are pointed out."""

from pathlib import Path

import pytest

import docman


@pytest.mark.parametrize("name", ["all.csv", "all.xlsx", "all.jsonl"])
def test_the_guesses_in_an_export_do_not_come_back_as_labels(collection, run, name):
    collection.label(["space-1"], "space")
    collection.label(["cooking-1"], "cooking")
    collection.accept("space", ["space-2"])
    collection.export(name)
    result = run("-C", "other", "add", name, "--labels", "category", status=1)
    assert "no person had labelled" in result.stderr
    with docman.open("other") as other:
        assert {(one.id, one.category) for one in other.labels()} == {
            ("space-1", "space"),
            ("cooking-1", "cooking"),
        }


@pytest.mark.parametrize("command", [["review"], ["isolate", "space"]])
def test_the_undo_key_stops_at_the_start_of_the_sitting(collection, run, command):
    collection.label(["space-1", "space-2"], "space")
    result = run(*command, input="n\nu\nu\n", status=1)
    assert result.stdout.count("Undone") == 1
    assert "nothing to undo in this sitting" in result.stderr
    assert [one.id for one in collection.labels()] == ["space-1", "space-2"]


def test_the_advice_for_a_mistyped_session_mends_it(collection, run):
    collection.isolate("space", like=["space-1"])
    assert "`docman category merge spacee space`" in run("isolate", "spacee", input="q\n").stderr
    run("category", "merge", "spacee", "space")
    assert [(one.name, one.found) for one in collection.sessions()] == [("space", 1)]


def test_a_new_group_and_a_forgotten_tag_option_are_pointed_out(collection, run):
    assert "Created the group 'tgas'" in run("label", "x", "space-1", "--group", "tgas").stderr
    assert "the group" not in run("label", "x", "space-2", "--group", "tgas").stderr
    run("label", "urgent", "space-1", "--tag")
    assert "'urgent' is in the group 'tags'" in run("label", "urgent", "space-2").stderr
    namesake = run("label", "urgent", "space-2", "--group", "default")
    assert "`docman label urgent ID... --tag`" in namesake.stderr


def test_a_review_or_a_topic_that_fails_leaves_no_new_group(collection, run):
    before = collection.groups()
    run("review", "--group", "tgas", input="no such answer\n", status=1)
    run("topics", "1", "--category", " ", "--group", "tgas", input="y\n", status=1)
    assert collection.groups() == before


def test_a_stray_comma_does_not_confirm_a_sheet(collection, run):
    for subject in ("space", "football"):
        collection.label([f"{subject}-{number}" for number in range(3)], subject)
    before = collection.labels()
    assert "Nothing was stored" in run("checks", input=",\n", status=1).stderr
    assert collection.labels() == before


def test_a_labelled_file_that_is_written_over_is_pointed_out(empty, run):
    note = Path("note.txt")
    note.write_text("The rocket put a satellite into orbit")
    empty.add_files(note)
    empty.label([empty.search("rocket")[0].id], "space")
    note.write_text("The rocket put a small satellite into low orbit")
    assert empty.add_files(note).updated == 1
    note.write_text("Simmer the soup and season it")
    assert "no label was moved" in run("add", note).stdout


def test_a_backup_is_not_named_like_text_and_a_dump_is_not_added_as_documents(collection, run):
    assert "labels.jsonl" in run("backup", "labels.json", status=1).stderr
    assert not Path("labels.json").exists()
    collection.label(["space-1"], "space")
    run("backup", "labels.jsonl")
    imported = collection.add_files("labels.jsonl")
    assert (imported.added, [one.cause for one in imported.skipped]) == (0, [docman.Cause.UNSUPPORTED])
