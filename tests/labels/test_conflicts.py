"""Two people: both labels are kept, until someone settles it."""

import json
import shutil

import pytest
from sklearn.metrics import cohen_kappa_score

import docman

A, B, C = "space-1", "space-2", "space-3"


@pytest.fixture
def ann(collection):
    return collection.acting_as("ann")


@pytest.fixture
def bob(collection):
    return collection.acting_as("bob")


@pytest.fixture
def elsewhere(_templates, tmp_path):
    """Bob's own collection of the same documents."""
    with docman.open(shutil.copytree(_templates / "filled", tmp_path / "bob"), who="bob") as collection:
        yield collection


def said(collection, id, group=None):
    return [opinion.line for opinion in collection.opinions([id], group=group)]


def open_ids(collection, group=None):
    return [conflict.id for conflict in collection.conflicts(group=group)]


def test_a_disagreement_is_kept_and_asked_first_until_it_is_settled(ann, bob):
    ann.label([A, B], "x")
    labeled = bob.label([A], "y")
    assert (labeled.disputed, labeled.replaced) == ({A: "ann: is x"}, {})
    assert [(one.who, one.category, one.disputed) for one in ann.labels([A])] == [
        ("ann", "x", True),
        ("bob", "y", True),
    ]
    first, second = ann.queue(2)
    assert (first.id, first.reason, first.candidates) == (A, "conflict", ("x", "y")) and second.id != A
    assert "ann: is x; bob: is y" in ann.question().why

    assert bob.label([A], "y").settled == (A,)
    assert [(one.category, one.disputed) for one in ann.labels([A])] == [("y", False)]
    assert said(ann, A) == ["ann: is x", "bob: is y", "settled by bob: is y"]
    assert ann.queue(1)[0].reason != "conflict"
    bob.undo()
    assert open_ids(ann) == [A]


def test_a_second_click_and_a_label_beside_the_point_settle_nothing(ann, bob):
    ann.label([A], "x")
    bob.label([A], "y")
    bob.label([A], "y")
    ann.reject([A], "z")
    assert open_ids(ann) == [A]
    bob.label([A], "y", settle=True)
    assert open_ids(ann) == []


def test_an_overruled_opinion_opens_no_conflict_again_unless_it_is_repeated(ann, bob):
    ann.label([A], "x")
    bob.label([A], "y", settle=True)
    assert not bob.label([A], "z").disputed
    assert ann.label([A], "x").disputed == {A: "bob: is z"}


@pytest.mark.parametrize(
    "ending",
    [
        lambda ann, bob: ann.undo(),
        lambda ann, bob: bob.undo(),
        lambda ann, bob: bob.label([A], "x"),
        lambda ann, bob: ann.merge_category("x", "y"),
        lambda ann, bob: ann.unlabel([A]),
        lambda ann, bob: ann.remove([A]),
        lambda ann, bob: ann.rename_reviewer("bob", join=True),
    ],
)
def test_a_conflict_ends_with_the_disagreement(ann, bob, ending):
    ann.label([A], "x")
    bob.label([A], "y")
    ending(ann, bob)
    assert open_ids(ann) == [] and ann.queue(1)[0].reason != "conflict"


def test_what_is_no_disagreement(ann, bob, tmp_path):
    (tmp_path / "a.csv").write_text("id,text,kind\n1,apple,fruit\n")
    ann.add_files("a.csv", labels="kind")
    ann.label([A], "x")
    ann.label([A], "y")
    ann.label([B], None)
    ann.label([C], "urgent", group="tags")
    for labeled in (
        bob.label(["1"], "x"),
        bob.label([A], "y"),
        bob.reject([A], "x"),
        bob.label([B], "made later"),
        bob.label([C], "old", group="tags"),
    ):
        assert not labeled.disputed


def test_each_tag_is_a_conflict_of_its_own(ann, bob):
    for tag in ("x", "y"):
        ann.label([A], tag, group="tags")
        bob.isolate(tag, group="tags").mark(A, False)
    ann.label([A], "x", group="tags")
    assert [(one.id, one.tag) for one in ann.conflicts(group="tags")] == [(A, "y")]
    assert ann.question(group="tags").category == "y"


def test_a_skipped_conflict_comes_last(ann, bob):
    ann.skip([A])
    ann.label([A], "x")
    bob.label([A], None)
    assert ann.queue(1)[0].id == A
    ann.skip([A])
    assert ann.queue(1)[0].id != A and ann.queue(None)[-1].id == A


def test_agreement_is_cohens_kappa_and_settling_does_not_raise_it(ann, bob):
    hers, his = "xxxxyyyzzz", "xxxyyyzzzx"
    for number, (one, other) in enumerate(zip(hers, his, strict=True)):
        ann.label([f"space-{number}"], one)
        bob.label([f"space-{number}"], other)
    ann.label(["space-3"], "y")
    assert ann.agreement() == [
        docman.Agreement("ann", "bob", "default", 10, 7, round(cohen_kappa_score([*hers], [*his]), 3))
    ]
    (on_x,) = ann.agreement("x")
    assert (on_x.documents, on_x.agreed) == (10, 8)


def test_another_persons_dump_does_the_same(ann, elsewhere, _templates, tmp_path):
    ann.label([A, B], "x")
    elsewhere.label([A], "y")
    elsewhere.label([B, C], "x")
    dump = elsewhere.backup("bob.jsonl").path
    applied = ann.apply_dump(dump)
    assert [(one.id, one.queued) for one in applied.conflicts] == [(A, True)]
    assert (applied.decisions, applied.second_opinions) == (1, 2)
    assert open_ids(ann) == [A] and ann.predictions([A])[0].best == "x"
    assert [(one.documents, one.agreed) for one in ann.agreement()] == [(2, 1)]

    with docman.open(shutil.copytree(_templates / "filled", tmp_path / "rebuilt")) as rebuilt:
        rebuilt.apply_dump(ann.backup("both.jsonl").path)
        assert (rebuilt.conflicts(), set(rebuilt.labels())) == (ann.conflicts(), set(ann.labels()))

    ann.label([A], "x")
    steps = ann.history()
    ann.apply_dump(dump)
    assert (open_ids(ann), ann.history()) == ([], steps)
    assert said(ann, A) == ["ann: is x", "bob: is y", "settled by ann: is x"]
    ann.undo(steps[1].number)
    assert said(ann, B) == ["ann: is x"]


def test_a_dump_does_not_revive_a_conflict_that_a_merge_has_ended(ann, bob, elsewhere):
    bob.reject([A], "x")
    ann.label([A], "x")
    ann.label([B], "y")
    ann.merge_category("y", "x")
    elsewhere.apply_dump(ann.backup("labels.jsonl").path)
    assert open_ids(elsewhere) == open_ids(ann) == []


def test_a_dump_that_replaces_leaves_no_conflict(ann, elsewhere):
    ann.label([A], "x")
    elsewhere.label([A], "y")
    dump = elsewhere.backup("bob.jsonl").path
    ann.apply_dump(dump)
    ann.apply_dump(dump, replace=True)
    assert [(one.who, one.category) for one in ann.labels()] == [("bob", "y")]


def test_the_commands(ann, run, monkeypatch):
    ann.label([A, B], "x")
    monkeypatch.setenv("DOCMAN_USER", "bob")
    assert "(ann: is x). Both are kept" in run("label", "y", A, B).stderr
    listed = run("conflicts")
    assert "ann: is x; bob: is y" in listed.stdout and "agreed on 0 of 2" in listed.stderr
    assert "Settled 1 conflict" in run("review", input="x\nq\n").stderr
    assert [json.loads(line)["id"] for line in run("conflicts", "--json").stdout.splitlines()] == [B]
    run("label", "y", B, "--settle")
    assert "No conflict" in run("conflicts").stderr
