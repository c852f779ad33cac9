"""Undo takes back the step that it names, and no other."""

import json
import threading

import pytest

import docman

A, B, C = "space-1", "space-2", "space-3"


def standing(collection):
    return {(label.id, label.verdict, label.category) for label in collection.labels()}


def names(collection):
    return [category.name for category in collection.categories()]


def test_a_second_click_takes_back_nothing_else(collection):
    collection.label([A], "space")
    step = collection.label([B], "space").action
    assert collection.undo(step).ids == (B,)
    with pytest.raises(docman.InputError, match="has undone it already"):
        collection.undo(step)
    assert standing(collection) == {(A, "is", "space")}


def test_an_acceptance_is_undone_while_later_answers_stand(collection):
    collection.label([A], "space")
    with collection.recording() as numbers:
        collection.accept("space", [B])
    collection.label([C], "space")
    collection.undo(*numbers)
    assert not collection.predictions(status="accepted")
    assert standing(collection) == {(A, "is", "space"), (C, "is", "space")}
    collection.redo()
    assert [one.id for one in collection.predictions(status="accepted")] == [B]


def test_redo_restores_the_callers_own_undone_steps_in_turn(collection):
    ann, bob = collection.acting_as("ann"), collection.acting_as("bob")
    first, second = ann.label([A], "x").action, ann.label([B], "x").action
    bob.label([C], "y")
    for who in (ann, ann, bob):
        who.undo()
    assert names(collection) == []
    assert [ann.redo().number, ann.redo().number] == [first, second]
    assert (standing(collection), names(collection)) == ({(A, "is", "x"), (B, "is", "x")}, ["x"])
    with pytest.raises(docman.NotFoundError, match="nothing to redo"):
        ann.redo()


def test_anyones_step_can_be_named_and_the_history_says_who_undid_it(collection):
    step = collection.acting_as("ann").label([A], "x").action
    collection.acting_as("bob").undo(step)
    assert [(one.who, one.undone_by) for one in collection.history()] == [("ann", "bob")]


@pytest.mark.parametrize("number", [0, -1, 2, 99, 2**70, "1", True])
def test_a_number_that_is_no_step_is_refused(collection, number):
    collection.label([A], "x")
    collection.undo()  # which takes the number 2
    collection.redo()
    with pytest.raises(docman.NotFoundError, match="no step"):
        collection.undo(number)
    assert standing(collection) == {(A, "is", "x")}


def test_a_category_lasts_as_long_as_any_step_needs_it(collection):
    first, second = collection.label([A], "x").action, collection.label([B], "x").action
    collection.undo(first)
    assert names(collection) == ["x"]
    collection.undo(second)
    assert names(collection) == []
    collection.redo(second)
    assert standing(collection) == {(B, "is", "x")}


def test_changes_to_categories_are_undone_out_of_order(collection):
    collection.label([A], "a")
    collection.label([B], "b")
    renaming = collection.rename_category("a", "x").action
    again = collection.rename_category("x", "y").action
    merging = collection.merge_category("y", "b").action
    collection.label([C], "b")
    collection.undo(renaming)
    collection.undo(merging)
    assert standing(collection) == {(A, "is", "y"), (B, "is", "b"), (C, "is", "b")}
    collection.undo(again)
    assert names(collection) == ["a", "b"]
    collection.redo(renaming)
    assert names(collection) == ["x", "b"]


@pytest.mark.parametrize(
    ("step", "meanwhile", "reason"),
    [
        (lambda c: c.label([C], "a"), lambda c: c.label([C], "b"), "has replaced its label"),
        (lambda c: c.label([C], "a"), lambda c: c.delete_category("a"), "has deleted 'a'"),
        (lambda c: c.label([C], "new"), lambda c: c.label([A], "new"), "another category is named 'new'"),
        (lambda c: c.merge_category("a", "b"), lambda c: c.merge_category("b", "a"), "merged into 'a' since"),
        (lambda c: c.merge_category("a", "b"), lambda c: c.delete_category("a"), "merged or deleted 'a'"),
        (lambda c: c.merge_category("a", "b"), lambda c: c.delete_category("b"), "has deleted 'b'"),
    ],
)
def test_a_redo_that_cannot_hold_says_why(collection, step, meanwhile, reason):
    collection.label([A], "a")
    collection.label([B], "b")
    collection.undo(step(collection).action)
    meanwhile(collection)
    before = collection.labels(), collection.history()
    with pytest.raises(docman.InputError, match=reason):
        collection.redo()
    assert (collection.labels(), collection.history()) == before


def test_steps_name_documents_by_title_until_they_are_removed(empty):
    empty.add([docman.Document("1", "Salary slip", "May"), docman.Document("2", "", "Untitled")])
    empty.label(["2", "1"], "pay")
    empty.isolate("pay").note("1", "Ask")
    assert [one.summary for one in empty.history()] == [
        "“Salary slip”: note added for pay",
        "2, “Salary slip”: is pay",
    ]
    empty.remove(["1"])
    assert empty.history()[1].summary == "2, 1: is pay"


def test_a_recording_has_only_its_own_threads_committed_steps(collection):
    with collection.recording() as numbers:
        other = threading.Thread(target=collection.label, args=([A], "x"))
        other.start()
        other.join()
        collection.skip([B])
        with pytest.raises(docman.InputError):
            collection.rename_category("x", "")
        collection.unlabel([C])
    assert [(one.number, one.kind) for one in collection.history(1)] == [(*numbers, "skip")]


def test_a_reviewer_keeps_their_steps_under_a_new_name(collection):
    collection.acting_as("bob").label([C], "x")
    guest = collection.acting_as("guest")
    guest.label([A], "x")
    guest.label([B], "x")
    guest.undo()
    with pytest.raises(docman.InputError, match="steps by bob already"):
        guest.rename_reviewer("bob")
    ann = guest.rename_reviewer("ann")
    assert ann.redo().ids == (B,)
    assert {(one.id, one.who) for one in collection.labels()} == {(A, "ann"), (B, "ann"), (C, "bob")}
    ann.rename_reviewer("bob", join=True)
    assert {one.who for one in collection.history()} == {"bob"}


def test_a_merge_drops_the_rejections_of_both_and_counts_them(collection):
    collection.label([A], "a")
    collection.reject([B, "space-4"], "a")
    collection.reject([C, "space-4"], "b")
    before = standing(collection)
    assert collection.merge_category("a", "b", dry_run=True) == docman.CategoryChange(None, 1, 2, 0)
    merged = collection.merge_category("a", "b")
    assert (merged.labeled, merged.rejected) == (1, 2)
    assert standing(collection) == {(A, "is", "b"), ("space-4", "is not", "b")}  # which is in neither
    collection.reject([C], "b")
    assert (C, "is not", "b") in standing(collection)
    collection.undo(merged.action)
    assert standing(collection) == before


def test_the_commands(collection, run):
    run("label", "space", A, B)
    run("reject", "space", C)
    run("label", "food", "cooking-1")
    assert "2 labels taken off, 1 “is not” label dropped" in run("category", "delete", "space").stdout
    numbers = [json.loads(line)["number"] for line in run("history", "--json").stdout.splitlines()]
    assert collection.document("cooking-1").title in run("undo", numbers[1]).stdout
    assert "undone it already" in run("undo", numbers[1], status=1).stderr
    assert "is food" in run("redo").stdout
    run("reviewer", "Ann")
    assert {one.who for one in collection.history()} == {"Ann"}


@pytest.mark.parametrize("command", [["review"], ["isolate", "space"]])
def test_the_keys_pass_over_what_another_terminal_did(collection, run, monkeypatch, command):
    from docman.cli.terminal import keys

    def read_key():
        if (key := next(typed)) == "u":
            other = threading.Thread(target=collection.label, args=([C], "urgent"), kwargs={"group": "tags"})
            other.start()
            other.join()
        return key

    collection.label([A, B], "space")
    typed = iter("nurq")
    monkeypatch.setattr(keys, "read_key", read_key)
    lines = [line for line in run(*command).stdout.splitlines() if line.startswith(("Undone", "Redone"))]
    assert len(lines) == 2 and not any("urgent" in line for line in lines)
    assert not any(one.undone for one in collection.history())


@pytest.mark.parametrize("command", ["label", "reject"])
@pytest.mark.parametrize("options", [[], ["--tag"]])
def test_a_failed_label_leaves_no_new_group(collection, run, command, options):
    before = collection.groups()
    assert "Created" not in run(command, "x", "nope", "--group", "new", *options, status=1).stderr
    assert collection.groups() == before
