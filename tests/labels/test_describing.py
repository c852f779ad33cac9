import json

import pytest
from samples import SUBJECTS, make_documents, subject_of

import docman

NAMES = {"astronomy": "space", "health": "medicine", "food": "cooking", "soccer": "football"}


def share_right(collection, meant=NAMES):
    guesses = [one for one in collection.predictions() if one.status != "labeled"]
    return sum(meant.get(one.best) == subject_of(one.id) for one in guesses) / len(guesses)


def described(collection):
    return {one.name: one.description for one in collection.categories()}


def test_names_that_no_document_uses_sort_the_collection_as_suggestions(collection):
    collection.describe_all(dict.fromkeys(NAMES, ""))
    assert share_right(collection) > 0.95
    counts = collection.classify().counts
    assert counts.suggested > 150 and counts.filed == counts.labeled == 0
    assert collection.labels() == []
    assert collection.predict("The striker scored a goal")[0].best == "soccer"
    assert "the name soccer" in collection.explain("football-3").views[0].reason


def test_a_description_guides_where_the_name_says_nothing(collection):
    meant = dict(zip(["A1", "B2", "C3", "D4"], NAMES.values(), strict=True))
    collection.describe_all(dict(zip(meant, NAMES, strict=True)))
    assert share_right(collection, meant) > 0.95


def test_names_that_mislead_are_soon_ignored(collection):
    meant = dict(zip(NAMES, reversed(NAMES.values()), strict=True))
    name_of = {subject: name for name, subject in meant.items()}
    collection.describe_all(dict.fromkeys(NAMES, ""))
    assert share_right(collection, meant) < 0.1
    for _ in range(16):
        (item,) = collection.queue(limit=1)
        collection.label([item.id], name_of[subject_of(item.id)])
    assert share_right(collection, meant) > 0.9


@pytest.mark.parametrize("group", [None, docman.TAGS])
def test_a_lone_name_suggests_its_documents_and_not_the_rest(collection, group):
    collection.describe("soccer", group=group)
    found = [one.id for one in collection.predictions(category="soccer", group=group)]
    assert len(found) > 30 and {subject_of(id) for id in found} == {"football"}


def test_a_name_adds_a_category_to_those_that_have_examples(collection):
    for subject in ("space", "medicine", "cooking"):
        collection.label([f"{subject}-{number}" for number in range(10)], subject)
    collection.describe("soccer")
    assert share_right(collection, {**{name: name for name in SUBJECTS}, "soccer": "football"}) > 0.9


def test_rejections_from_another_category_do_not_empty_the_named_ones(collection):
    collection.describe_all(dict.fromkeys(NAMES, ""))
    collection.reject([f"{subject}-{number}" for subject in SUBJECTS for number in range(5)], "urgent")
    assert share_right(collection) > 0.95


def test_names_can_come_before_the_documents(empty):
    empty.describe_all(dict.fromkeys(NAMES, ""))
    assert empty.predictions() == [] and "no documents" in empty.status().missing
    empty.add(make_documents(10))
    assert share_right(empty) > 0.9


def test_describing_is_a_step_that_can_be_undone(empty):
    first = empty.describe("tax", "returns")
    assert first.created == ("tax",)
    assert empty.describe("tax", " returns ").action is None
    empty.describe("tax", "assessments")
    empty.undo(first.action)
    assert described(empty) == {"tax": "assessments"}
    empty.undo()
    assert described(empty) == {}
    empty.redo(first.action)
    assert described(empty) == {"tax": "returns"}


def test_a_dump_carries_descriptions_and_leaves_those_that_are_there(collection, tmp_path):
    collection.describe_all({"tax": "returns", "bank": "statements"})
    collection.backup(tmp_path / "dump.jsonl")
    with docman.open(tmp_path / "other", create=True) as other:
        other.describe("bank", "loans")
        other.apply_dump(tmp_path / "dump.jsonl")
        assert described(other) == {"bank": "loans", "tax": "returns"}
        steps = len(other.history())
        other.apply_dump(tmp_path / "dump.jsonl")
        assert len(other.history()) == steps
        other.undo()
        assert described(other) == {"bank": "loans"}
        other.apply_dump(tmp_path / "dump.jsonl", replace=True)
        assert described(other) == described(collection)


@pytest.mark.parametrize("name, description", [("", ""), (None, ""), ("tax", None), ("tax", "x" * 2001)])
def test_a_bad_name_or_description_changes_nothing(empty, name, description):
    with pytest.raises(docman.InputError):
        empty.describe(name, description)
    assert empty.history() == []


def test_the_command_sorts_at_once_and_is_one_step(collection, run):
    assert "Suggested" in run("category", "add", *NAMES).stdout
    assert len(collection.history()) == 1
    run("category", "add", "food", "--description", "recipes")
    assert json.loads(run("category", "add", "food", "--json").stdout)["action"] is None
    assert "recipes" in run("categories").stdout
    assert "one category" in run("category", "add", "a", "b", "-d", "both", status=1).stderr
    run("category", "add", "urgent", "--tag", "--group", "flags")
    assert docman.Group("flags", "tags") in collection.groups()
