"""The commands that classify and review."""

import json

import pytest
from samples import SUBJECTS, subject_of

import docman


@pytest.fixture
def taught(collection):
    for subject in SUBJECTS:
        collection.label([f"{subject}-{number}" for number in range(3)], subject)
    return collection


def labelled(collection, id, group=None):
    return [(label.verdict, label.category) for label in collection.labels([id], group=group)][:1]


def test_classify_says_what_is_missing(collection, run):
    assert "docman review" in run("classify", status=1).stderr
    assert "docman review --tag" in run("classify", "--tag", status=1).stderr
    assert "160 documents, 0 labelled" in run("status").stdout
    assert "`docman category add NAME...`" in run("status").stdout


def test_classify_counts_by_category_and_points_to_accept(taught, run):
    result = run("classify")
    space = next(line.split() for line in result.stdout.splitlines() if line.startswith("space"))
    assert space[1:4] == ["3", "0", "0"]
    assert int(space[4]) > 30
    assert "Nothing is filed" in result.stdout
    assert "`docman accept " in result.stderr
    assert json.loads(run("classify", "--json").stdout)["counts"]["labeled"] == 12


def test_queue_lists_reasons(taught, run):
    items = [json.loads(line) for line in run("queue", "--json", "--limit", 3).stdout.splitlines()]
    assert [item["id"] for item in items] == [item.id for item in taught.queue(3)]
    assert all(item["candidates"] and item["reason"] for item in items)
    assert items[0]["why"] in run("queue").stdout


def test_review_names_categories_from_nothing(collection, run):
    first = collection.queue(1)[0].id
    result = run("review", input="c\nmy first\nn\nq\n")
    assert labelled(collection, first) == [("is", "my first")]
    assert "Created the category 'my first'" in result.stderr
    assert "2 answers stored" in result.stdout


@pytest.mark.parametrize("answer", ["1", "2", "n", "none", "football", "c\nfootball"])
def test_review_stores_each_kind_of_answer(taught, run, answer):
    item = taught.queue(1)[0]
    expected = {"1": item.candidates[0], "2": item.candidates[1], "n": None, "none": None}.get(
        answer, "football"
    )
    run("review", input=f"m\ne\n{answer}\n")
    assert labelled(taught, item.id) == [("is" if expected else "none", expected)]


@pytest.mark.parametrize("name", ["C", "N", "M", "2"])
def test_a_piped_name_outranks_a_key(taught, run, name):
    taught.rename_category("cooking", name)
    first = taught.queue(1)[0].id
    assert "2 answers stored" in run("review", input=f"{name}\nnone\n").stdout
    assert labelled(taught, first) == [("is", name)]
    assert sum(label.verdict == "none" for label in taught.labels()) == 1


def test_undo_brings_the_same_document_back(taught, run):
    first = taught.queue(1)[0].id
    result = run("review", "--limit", 2, input=f"n\nu\ns\nu\n{subject_of(first)}\n1\n1\n")
    assert labelled(taught, first) == [("is", subject_of(first))]
    assert "2 answers stored" in result.stdout


def test_a_mistyped_piped_answer_stops_the_review(taught, run):
    assert "'spaec' is no answer" in run("review", input="1\nspaec\n1\n", status=1).stderr
    assert len(taught.labels()) == 13


def test_review_ends_when_only_skipped_documents_are_left(empty, run):
    empty.add(docman.Document(id=word, text=word) for word in ("orbit", "fever"))
    assert "Only skipped documents are left" in run("review", input="s\n" * 5).stderr


def test_near_copies_take_an_answer_only_when_asked(empty, run):
    text = " ".join(SUBJECTS.values())
    empty.add(docman.Document(id=word, text=f"{text} {word}") for word in ("first", "second", "third"))
    run("review", input="c\nform\n")
    assert len(empty.labels()) == 1
    empty.undo()
    run("review", input="g\nc\nform\n")
    assert len(empty.labels()) == 3


def test_review_of_tags_asks_yes_or_no(collection, run):
    collection.label(["space-0", "space-1"], "space", group="tags")
    for key, verdict in (("y", "is"), ("n", "is not")):
        item = collection.queue(1, group="tags")[0]
        assert "the tag “space”?" in run("review", "--tag", input=key).stdout
        assert labelled(collection, item.id, "tags") == [(verdict, "space")]


def test_review_of_doubts_corrects_a_label(taught, run):
    taught.label(["space-30"], "cooking")
    assert "labelled cooking, but the other labels say space" in run("review", "--doubts", input="2\n").stdout
    assert labelled(taught, "space-30") == [("is", "space")]


def test_accept_shows_a_sample_and_asks(taught, run):
    assert "space-" in run("accept", "space", input="n\n", status=1).stdout
    assert taught.status().counts.accepted == 0
    run("accept", "space", input="y\n")
    assert taught.status().counts.accepted > 30
    assert "no suggestions" in run("accept", "space", "--yes").stdout
    run("undo")
    assert taught.status().counts.accepted == 0


def test_explain_and_categories(taught, run):
    assert "space-20: space leads" in run("explain", "space-20").stdout
    reasons = json.loads(run("explain", "space-20", "--against", "cooking", "--json").stdout)
    assert (reasons["category"], reasons["rival"]) == ("space", "cooking")
    listed = [json.loads(line) for line in run("categories", "--json").stdout.splitlines()]
    assert [one["name"] for one in listed] == list(SUBJECTS)
    assert listed[0]["words"][0] in SUBJECTS["space"].split()
    assert listed[0]["words"][0] in run("categories").stdout
