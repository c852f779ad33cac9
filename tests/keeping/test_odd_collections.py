"""Every command answers or explains itself on collections that nobody plans for."""

import io
import json
import random

import pytest
from keeping.states import LONG, standing
from samples import SUBJECTS
from typer.main import get_command

import docman
from docman.cli.app import app

ODD = {
    "empty": [],
    "one": ["orbit launch"],
    "identical": ["orbit launch rocket"] * 12,
    "no words": ["", " ", "...", "?!", "—", "***"] * 2,
}
if LONG:
    ODD["one word each"] = [f"word{number}" for number in range(12)]
    ODD["stop words only"] = ["the", "of the", "and of", "a"] * 3
BEFORE_LABELS = [
    *(
        "search orbit",
        "search *",
        "similar 1",
        "show 1",
        "explain 1",
        "classify",
        "queue",
        "review",
        "status",
    ),
    *("topics", "evaluate", "categories", "sessions", "history", "isolate first --like 1", "undo"),
]
WITH_LABELS = [
    *(
        "classify",
        "queue",
        "review",
        "status",
        "explain 3",
        "show 3",
        "accept a --yes",
        "evaluate",
        "categories",
    ),
    *("isolate third", "sessions", "search category:a", "classify --tag", "queue --tag", "export all.csv"),
    *("backup all.db", "backup labels.jsonl", "restore labels.jsonl", "restore all.db --replace"),
]


@pytest.fixture
def try_all(capsys, monkeypatch):
    program = get_command(app)  # built once: that takes longer than most of these commands

    def try_all(commands):
        for command in commands:
            monkeypatch.setattr("sys.stdin", io.StringIO("y\nn\n1\ns\n"))
            status = program.main(command.split(), standalone_mode=False)
            printed = capsys.readouterr()
            assert not status or (status == 1 and "Error: " in printed.err), command
            assert not {"nan", "nan%", "inf"} & set(printed.out.split()), command

    return try_all


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ODD)
def test_every_command_answers_or_explains(empty, run, try_all, kind):
    ids = empty.add(docman.Document(str(number), text=text) for number, text in enumerate(ODD[kind], 1)).ids
    try_all(BEFORE_LABELS)
    for id, name in zip(ids, "ab", strict=False):
        empty.label([id], name)
        empty.label([id], name, group="tags")
    try_all(WITH_LABELS)

    assert {hit.id for hit in empty.search("*", limit=None)} == set(ids)
    predictions = empty.predictions()
    assert [one.id for one in predictions] == list(ids)
    assert "filed" not in {one.status for one in predictions}
    if kind == "identical" or LONG:
        empty.remove(ids)
        try_all(BEFORE_LABELS)
    assert "is sound" in run("check").stdout


def test_one_document_of_50_megabytes(collection, run, tmp_path):
    words = SUBJECTS["space"].split()
    page = " ".join(random.Random(0).choices(words, k=1000)) + "\n"
    (tmp_path / "huge.txt").write_text(page * (1 + 50 * 2**20 // len(page)) + "final zebra")
    run("add", "huge.txt")
    (hit,) = collection.search('"final zebra"')
    assert 0 < len(hit.snippet) < 1000
    for subject in SUBJECTS:
        collection.label([f"{subject}-0", f"{subject}-1"], subject)
    assert collection.predictions([hit.id])[0].best == "space"
    assert all(other.id.startswith("space") for other in collection.similar([hit.id], limit=5))
    collection.remove([hit.id])
    assert not collection.search("zebra")


NAMES = [
    "it's",
    'say "hi"',
    "a/b",
    "..\\..",
    "../up",
    "🚀 launch",
    "[bold]x[/]",
    "100%_*?",
    "-- ; DROP",
    "NULL",
]


def test_category_names_with_quotes_slashes_and_emoji(collection, run, tmp_path):
    for number, name in enumerate(NAMES):
        run("label", "--", name, f"space-{number}")
    expected = {(f"space-{number}", "default", name, "is") for number, name in enumerate(NAMES)}
    assert standing(collection) == expected
    for command in ("classify", "categories", "history"):
        shown = run(command).stdout
        assert [name for name in NAMES if name not in shown] == [], command
    for number, name in enumerate(NAMES):
        if '"' not in name:
            assert [hit.id for hit in collection.search(f'category:"{name}" status:labeled')] == [
                f"space-{number}"
            ]
        assert name in run("isolate", "--", name, input="q\n").output

    run("export", "all.jsonl")
    lines = map(json.loads, (tmp_path / "all.jsonl").read_text(encoding="utf-8").splitlines())
    assert {line["category"] for line in lines if line["status"] == "labeled"} == set(NAMES)
    run("backup", "labels.jsonl")
    for name in NAMES:
        run("category", "delete", "--", name)
    run("restore", "labels.jsonl")
    assert standing(collection) == expected
