"""What docman guessed never comes back as a person's label."""

import csv
import shutil
from pathlib import Path

import pytest

import docman

LABELED = {"space-1": "space", "cooking-1": "cooking"}


@pytest.fixture
def other(_templates, tmp_path):
    with docman.open(shutil.copytree(_templates / "empty", tmp_path / "other")) as collection:
        yield collection


@pytest.fixture
def guessing(collection):
    for group in ("default", "sender", "tags"):
        for id, category in LABELED.items():
            collection.label([id], category, group=group)
        collection.accept("space", ["space-2"], group=group)
    return collection


def categories(collection):
    return sorted(label.category for label in collection.labels())


@pytest.mark.parametrize("name", ["all.csv", "all.jsonl"])
@pytest.mark.parametrize(("column", "labels"), [("sender", 2), ("tags", 2), ("guessed_tags", 0)])
def test_through_any_column(guessing, other, name, column, labels):
    guessing.export(name)
    assert other.add_files(name, labels=column, group="tags").labels.labeled == labels


def test_through_an_export_of_an_export_or_one_without_its_deciders(guessing, other):
    guessing.export("first.csv")
    other.add_files("first.csv")
    other.export("second.csv")
    assert guessing.add_files("second.csv", labels="original_category", group="again").labels.labeled == 2
    with Path("first.csv").open(encoding="utf-8-sig") as source, Path("cut.csv").open("w") as target:
        writer = csv.DictWriter(target, ["id", "text", "category", "status"], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(csv.DictReader(source))
    assert other.add_files("cut.csv", labels="category").labels.labeled == 2


def test_the_first_releases_column_of_tags_is_refused_and_an_offices_own_table_is_not(other):
    Path("old.csv").write_text("text,category,status,decided_by,tags\nmoss,a,labeled,ann,urgent\n")
    Path("own.csv").write_text("text,category,status,tags\nbees,a,filed,urgent\n")
    assert other.add_files("old.csv", labels="tags", group="tags").labels.labeled == 0
    assert other.add_files("own.csv", labels="tags", group="tags").labels.labeled == 1
    assert other.add_files("own.csv", labels="category").labels.labeled == 1


@pytest.mark.parametrize("hidden_files_are_lost", [False, True])
def test_through_exported_folders(guessing, other, hidden_files_are_lost):
    guessing.export_folders("out")
    shutil.copytree("out", "copy", ignore=shutil.ignore_patterns(".*") if hidden_files_are_lost else None)
    assert "no person chose" in other.add_files("copy", labels_from_folders=True).labels.problems[0]
    assert (other.count(), categories(other)) == (guessing.count(), ["cooking", "space"])


def test_a_file_that_a_person_has_moved_is_their_label(guessing, other):
    guessing.export_folders("out")
    file = next(Path("out/space/guessed by docman").glob("*.txt"))
    file.rename(Path("out/cooking", file.name))
    other.add_files("out", labels_from_folders=True)
    assert categories(other) == ["cooking", "cooking", "space"]


def test_through_one_folder_of_a_sorted_folder(guessing, other):
    guessing.arrange("sorted")
    shutil.copytree("sorted/space", "copy/space")
    other.add_files("copy", labels_from_folders=True)
    assert (other.count(), categories(other)) == (2, ["space"])  # the accepted one lies there too


def test_an_export_without_guesses_comes_back_whole(empty, other):
    empty.add([docman.Document("1", text="moss"), docman.Document("2", text="bees")])
    empty.label(["1"], "plants")
    empty.label(["2"], None)
    empty.export_folders("out")
    other.add_files("out", labels_from_folders=True)
    assert categories(other) == ["plants"]


def test_the_first_releases_folders_are_refused(other):
    for folder in ("invoice", "no category"):
        Path("old", folder).mkdir(parents=True)
        Path("old", folder, "a.txt").write_text(folder)
    assert other.add_files("old", labels_from_folders=True).labels.labeled == 0
