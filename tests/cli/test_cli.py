import json
import os
import re
import subprocess
import sys

import pytest

import docman

HEAVY = {"numpy", "sqlalchemy", "scipy", "whoosh", "sklearn", "scipy.stats", "alembic", "fastapi", "httpx"}
RUN_AND_LIST_MODULES = """
import contextlib, sys
from docman.cli import main

for command in sys.argv[1:]:
    sys.argv = ["docman", *command.split()]
    with contextlib.redirect_stdout(sys.stderr):
        try:
            main()
        except SystemExit as end:
            assert not end.code, command
    print(*sys.modules)
"""


def loaded_after_each(*commands):
    """The heavy modules that a new process has loaded after each of these commands."""
    printed = subprocess.check_output([sys.executable, "-c", RUN_AND_LIST_MODULES, *commands], text=True)
    return [HEAVY & set(line.split()) for line in printed.splitlines()]


def test_commands_load_only_what_they_need(collection):
    collection.label(["space-1"], "space")
    collection.label(["cooking-1"], "cooking")
    for_help, for_label, for_search, for_similar, for_status = loaded_after_each(
        "--help", "label space space-2", "search orbit --no-guesses", "similar space-1", "status"
    )
    assert for_help == set()
    assert for_label <= for_search == {"numpy", "sqlalchemy"}
    assert for_similar <= for_status <= {"numpy", "sqlalchemy", "scipy", "whoosh"}


def test_the_collection_is_found_by_option_environment_or_a_folder_above(
    collection, run, tmp_path, monkeypatch
):
    with docman.open(tmp_path / "other", create=True) as other:
        other.add([docman.Document("elsewhere", text="orbit")])
    (below := tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir(below)
    assert run("search", "orbit").stdout.startswith("space-")
    monkeypatch.setenv("DOCMAN_COLLECTION", str(other.folder))
    assert run("search", "orbit").stdout.startswith("elsewhere")
    assert run("-C", tmp_path, "search", "orbit").stdout.startswith("space-")


def test_without_a_collection_commands_say_how_to_make_one(run):
    assert "docman add" in run("search", "orbit", status=1).stderr


def test_text_cannot_drive_the_terminal(empty, run):
    nasty = "\x1b]0;owned\x07 \x9b31m [red]orbit[/red] \u202e"
    empty.add(
        [docman.Document("a", nasty, nasty, {nasty: nasty}), docman.Document("b", text=nasty + " moon")]
    )
    for command in (["search", "orbit"], ["show", "a"], ["similar", "b"]):
        printed = run(*command).output
        assert "[red]orbit[/red]" in printed
        assert not re.search("[\x1b\x07\x9b\u202e]", printed)


def test_show_gives_labels_and_predictions(collection, run):
    collection.label(["space-1", "space-2"], "space")
    collection.label(["cooking-1", "cooking-2"], "cooking")
    assert "prediction: space (" in run("show", "space-9").stdout
    shown = json.loads(run("show", "space-1", "--json").stdout)
    assert (shown["labels"][0]["category"], shown["predictions"]["default"][0]["status"]) == (
        "space",
        "labeled",
    )


def test_a_closed_pipe_is_no_error(collection):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [sys.executable, "-m", "docman", "search", "*"], stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_demo_learns_and_leaves_a_collection(run, tmp_path):
    accuracy = [float(share) for share in re.findall(r"(?m)^ +\d+ +([\d.]+)%$", run("demo").stdout)]
    assert accuracy[-1] > max(accuracy[0], 85)
    with docman.open(tmp_path / "docman-demo") as collection:
        assert collection.count() > 1000
        assert collection.sessions()[0].found > 15
    assert "not empty" in run("demo", "docman-demo", status=1).stderr


def test_unknown_names_are_not_attributes_of_the_package():
    with pytest.raises(AttributeError):
        docman.Documnet  # noqa: B018


def test_a_tilde_that_no_shell_has_expanded_names_the_same_collection(collection, run, tmp_path, monkeypatch):
    """As in `--collection=~/papers`, or in a service's DOCMAN_COLLECTION."""
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "note.txt").write_text("A zebra")
    assert "Made a collection" not in run("--collection=~", "add", "note.txt").stderr
    assert collection.search("zebra")
    assert "not empty" in run("demo", "~/.docman", status=1).stderr
