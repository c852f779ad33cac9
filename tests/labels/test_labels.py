import json

import pytest

import docman

A, B, C = "space-1", "space-2", "space-3"


def standing(collection, id, group=None):
    return {(label.verdict, label.category) for label in collection.labels([id], group=group)}


def names(collection):
    return [category.name for category in collection.categories()]


def test_relabelling_replaces_and_says_so(collection):
    assert collection.label([A], "space").created
    relabeled = collection.label([A, B], "Spaces")
    assert (relabeled.replaced, relabeled.similar_name) == ({A: "space"}, "space")
    assert standing(collection, A) == {("is", "Spaces")}


def test_rejections_add_up_and_tags_do_not_replace_each_other(collection):
    for name in ("x", "y"):
        collection.reject([A], name)
        collection.label([A], name, group=docman.TAGS)
    assert standing(collection, A, "default") == {("is not", "x"), ("is not", "y")}
    assert standing(collection, A, "tags") == {("is", "x"), ("is", "y")}


def test_none_of_these_says_nothing_of_a_later_category(collection):
    collection.label([A], "early")
    assert collection.label([A], None).replaced == {A: "early"}
    collection.label([B], "late")
    assert standing(collection, A) == {("none", None), ("is not", "early")}


def test_an_unknown_id_labels_nothing(collection):
    with pytest.raises(docman.NotFoundError, match="'nope'"):
        collection.label([A, "nope"], "space")
    assert (collection.labels(), collection.categories(), collection.history()) == ([], [], [])


def test_undo_reverts_the_callers_own_last_action_whole(collection):
    ann, bob = collection.acting_as("ann"), collection.acting_as("bob")
    ann.label([A], "space")
    ann.label([A, B], "typo")
    bob.label([C], "space")
    assert ann.undo().ids == (A, B)
    assert {(label.id, label.who) for label in collection.labels()} == {(A, "ann"), (C, "bob")}
    assert names(collection) == ["space"]
    ann.undo()
    assert names(collection) == ["space"]  # bob's label needs it
    with pytest.raises(docman.NotFoundError, match="nothing that ann"):
        ann.undo()
    assert [action.undone for action in collection.history()] == [False, True, True]


def test_rename_merge_and_delete_can_each_be_undone(collection):
    collection.label([A], "a")
    collection.label([B], "b")
    collection.reject([C], "a")
    states = []
    for step in (
        lambda: collection.rename_category("b", "c"),
        lambda: collection.merge_category("a", "c"),
        lambda: collection.delete_category("c"),
    ):
        states.append((collection.labels(), collection.categories()))
        step()
    assert [(label.id, label.category) for label in states[2][0]] == [(A, "c"), (B, "c")]
    assert (collection.labels(), names(collection)) == ([], [])
    for state in reversed(states):
        collection.undo()
        assert (collection.labels(), collection.categories()) == state


def test_a_label_from_before_a_merge_can_be_changed_after_it(collection):
    collection.label([A], "a")
    collection.label([B], "b")
    collection.merge_category("a", "b")
    collection.reject([A], "b")
    assert standing(collection, A) == {("is not", "b")}
    assert collection.unlabel([A, C]) == 1
    assert standing(collection, A) == set()


def test_an_undo_that_would_give_two_categories_one_name_is_refused(collection):
    collection.label([A], "a")
    collection.delete_category("a")
    collection.acting_as("bob").label([B], "a")
    with pytest.raises(docman.InputError, match="Rename that one"):
        collection.undo()
    assert not collection.history()[1].undone


@pytest.mark.parametrize("name", ["", "  ", "a\x1b[31m", "x" * 201])
def test_unusable_names_are_refused(collection, name):
    with pytest.raises(docman.InputError, match="cannot be a name"):
        collection.label([A], name)


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_search_pipes_into_label(collection, run, options):
    listed = run("search", "orbit", "--limit", 3, *options).stdout
    result = run("label", "space", "-", input=listed)
    assert "Created the category 'space'" in result.stderr
    assert {label.id for label in collection.labels()} == {hit.id for hit in collection.search("orbit", 3)}


def test_managing_labels_from_the_command_line(collection, run):
    run("label", "space", A, B)
    assert "was labelled 'space' before" in run("label", "moon", A).stderr
    run("label", "--none", C)
    run("label", "urgent", A, "--tag", "--group", "flags")
    run("category", "rename", "moon", "lunar")
    run("category", "merge", "lunar", "space")
    assert "is space" in run("show", A).stdout
    assert collection.groups()[-1] == docman.Group("flags", "tags")
    assert "merged into space" in run("undo").stdout
    run("unlabel", A)
    run("reject", "space", A)
    assert standing(collection, A, "default") == {("is not", "space")}
    assert json.loads(run("history", "--json", "--limit", 1).stdout)["ids"] == [A]
    assert "Did you mean 'space'" in run("category", "delete", "spcae", status=1).stderr
