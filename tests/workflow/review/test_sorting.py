"""Predictions, the queue and explanations, through the public API."""

from collections import Counter

import pytest
from samples import SUBJECTS, make_documents, subject_of

import docman
from docman.errors import InputError, NotEnoughLabelsError, NotFoundError
from docman.workflow.review.state import group_state


def teach(collection, subjects=SUBJECTS, each=2, group=None):
    for subject in subjects:
        collection.label([f"{subject}-{number}" for number in range(each)], subject, group=group)


def by_id(collection, **options):
    return {prediction.id: prediction for prediction in collection.predictions(**options)}


def accuracy(collection):
    predictions = collection.predictions()
    return sum(one.best == subject_of(one.id) for one in predictions) / len(predictions)


def test_two_examples_each_sort_the_collection_but_file_nothing(collection):
    teach(collection)
    assert len(collection.predictions()) == 160
    assert accuracy(collection) > 0.97
    counts = collection.classify().counts
    assert (counts.labeled, counts.filed) == (8, 0)
    assert counts.suggested > 130


@pytest.mark.parametrize("method", ["textbook", "forest"])
def test_other_learners_can_be_chosen(collection, method):
    teach(collection, each=5)
    margins = [prediction.margin for prediction in collection.predictions()]
    (collection.folder / "config.toml").write_text(f'[learner]\nmethod = "{method}"\n')
    with docman.open(collection.folder) as reopened:
        assert accuracy(reopened) > 0.85
        assert [prediction.margin for prediction in reopened.predictions()] != margins
        assert len(reopened.queue(5)) == 5
        assert reopened.explain("space-9").category == "space"


def test_predictions_do_not_depend_on_the_process(collection):
    teach(collection)
    with docman.open(collection.folder) as other:
        assert other.predictions() == collection.predictions()
        assert other.queue(12) == collection.queue(12)


def test_predictions_can_be_chosen_filtered_and_paged(collection):
    teach(collection)
    everything = by_id(collection)
    chosen = ["football-30", "space-0", "cooking-7"]
    assert collection.predictions(chosen) == [everything[id] for id in chosen]
    page = collection.predictions(category="space", status="suggested", limit=5, offset=2)
    matching = [one for one in everything.values() if (one.best, one.status) == ("space", "suggested")]
    assert (page, page.total) == (matching[2:7], len(matching))
    with pytest.raises(InputError, match="labeled, accepted"):
        collection.predictions(status="sorted")


def test_search_filters_by_category_and_status(collection):
    teach(collection)
    found = {hit.id for hit in collection.search("category:space status:suggested", limit=None)}
    assert found == set(by_id(collection, category="space", status="suggested"))
    collection.label(["cooking-5"], '12" records', group="tags")
    assert "cooking-5" in [hit.id for hit in collection.search('category:"12 records"', limit=None)]
    assert [hit.id for hit in collection.search("status:tags/labeled")] == ["cooking-5"]


def test_too_few_labels_are_explained(collection):
    with pytest.raises(NotEnoughLabelsError, match="docman review"):
        collection.classify()
    teach(collection, ["space"])
    with pytest.raises(NotEnoughLabelsError, match="Only 'space'"):
        collection.classify()
    assert Counter(one.status for one in collection.predictions()) == {"labeled": 2, "unrelated": 158}
    assert "Only 'space'" in collection.status().missing


@pytest.mark.parametrize("group", [None, "tags"])
def test_an_empty_collection_has_nothing_to_ask(empty, group):
    assert empty.queue(group=group) == empty.predictions(group=group) == empty.doubts(group=group) == []
    assert "docman add" in empty.status(group=group).missing


@pytest.mark.parametrize("group", [None, "tags"])
def test_first_questions_come_from_different_clusters(collection, group):
    assert {subject_of(item.id) for item in collection.queue(4, group=group)} == set(SUBJECTS)


def test_a_document_between_two_categories_is_ambiguous_and_queued(collection):
    space, cooking = (SUBJECTS[subject].split() for subject in ("space", "cooking"))
    collection.add(
        docman.Document(id=f"both-{at}", text=" ".join(space[at : at + 8] + cooking[at : at + 8]))
        for at in range(3)
    )
    teach(collection, each=10)
    ambiguous = by_id(collection, status="ambiguous")
    mixed = [one for id, one in ambiguous.items() if id.startswith("both")]
    assert mixed
    assert {mixed[0].best, mixed[0].runner_up} == {"space", "cooking"}
    collection.classify()
    items = {item.id: item for item in collection.queue(10)}
    assert set(items[mixed[0].id].candidates[:2]) == {"space", "cooking"}
    assert items[mixed[0].id].why == f"between {mixed[0].best} and {mixed[0].runner_up}"


def test_the_queue_asks_each_document_once_and_skipped_ones_last(collection):
    teach(collection)
    collection.add([docman.Document(id="blank", text="the")])
    first = collection.queue(1)[0].id
    collection.skip([first])
    asked = [item.id for item in collection.queue(None)]
    assert len(asked) == len(set(asked)) == 153
    assert asked[-2:] == ["blank", first]
    collection.undo()
    assert collection.queue(1)[0].id == first


def test_a_stored_queue_is_dropped_by_the_next_answer(collection):
    teach(collection)
    collection.classify()
    first = collection.queue(1)[0].id
    collection.label([first], subject_of(first))
    assert first not in [item.id for item in collection.queue(None)] + [collection.queue(1)[0].id]


def test_unknown_subjects_are_asked_about_and_then_left_alone(collection):
    teach(collection, ["space", "medicine"], each=4)
    foreign = [one for one in collection.predictions() if subject_of(one.id) in ("cooking", "football")]
    assert sum(one.status == "unrelated" for one in foreign) > 0.7 * len(foreign)
    far = [item.id for item in collection.queue(6) if item.reason == "near nothing"]
    assert {subject_of(id) for id in far} == {"cooking", "football"}
    collection.label(far, None)
    assert sum(by_id(collection)[one.id].best is None for one in foreign) > 0.9 * len(foreign)


def test_none_of_these_is_no_evidence_against_a_later_category(collection):
    teach(collection, ["space", "medicine"])
    collection.label([f"{subject}-{n}" for subject in ("cooking", "football") for n in range(10, 20)], None)
    teach(collection, ["cooking"])
    predictions = by_id(collection)
    assert sum(predictions[f"cooking-{n}"].best == "cooking" for n in range(10, 40)) >= 28
    assert sum(predictions[f"football-{n}"].best is None for n in range(40)) >= 38
    answered = {f"football-{n}" for n in range(10, 20)}
    assert {predictions[id].status for id in answered} == {"labeled"}
    assert not answered & {item.id for item in collection.queue(None)}


def test_none_of_these_may_come_before_the_first_category(collection):
    collection.label(["football-0", "cooking-0", "medicine-0"], None)
    teach(collection, ["space"])
    assert collection.classify().counts.labeled == 5
    assert by_id(collection)["space-9"].best == "space"


def test_a_rejected_category_is_neither_guessed_nor_offered(collection):
    teach(collection)
    collection.reject(["space-9"], "space")
    assert by_id(collection)["space-9"].best != "space"
    assert by_id(collection)["space-9"].status in ("ambiguous", "unrelated")
    assert "space" not in next(item for item in collection.queue(None) if item.id == "space-9").candidates
    assert accuracy(collection) > 0.95


def test_exact_copies_share_an_answer_and_removed_documents_vanish(collection):
    original = collection.document("space-5")
    collection.add([docman.Document(id="copy", title=original.title, text=original.text, source="other")])
    teach(collection)
    assert "copy" not in [item.id for item in collection.queue(None)]
    collection.label(["copy"], "space")
    collection.remove(["cooking-9", "cooking-0"])
    predictions = by_id(collection)
    assert predictions["space-5"].status == "labeled"
    assert not {"cooking-9", "cooking-0", "space-5"} & {item.id for item in collection.queue(None)}
    assert len(predictions) == 159


def test_accepting_is_one_step_and_no_training_data(collection):
    teach(collection)
    before, shown = by_id(collection), collection.suggestions("space", sample=3)
    assert len(shown.sample) == 3
    assert collection.accept("space") == len(shown.ids) > 30
    after = by_id(collection)
    assert (
        {id for id in after if after[id] != before[id]}
        == set(shown.ids)
        == set(by_id(collection, status="accepted"))
    )
    assert not set(shown.ids) & {item.id for item in collection.queue(None)}
    collection.label(shown.ids[:1], "cooking")
    collection.reject(shown.ids[1:2], "space")
    assert len(by_id(collection, status="accepted")) == len(shown.ids) - 2
    for _ in range(3):
        collection.undo()
    assert by_id(collection) == before


def test_tags_are_judged_alone_and_need_no_counter_examples(collection):
    teach(collection, ["space", "medicine"], each=3, group="tags")
    science = [f"{subject}-{number}" for subject in ("space", "medicine") for number in range(3, 15)]
    collection.label(science, "science", group="tags")
    predictions = collection.predictions(group="tags")
    assert len({one.id for one in predictions}) == 160
    tagged = Counter((subject_of(one.id), one.best) for one in predictions)
    assert min(tagged["space", "space"], tagged["medicine", "medicine"]) >= 36
    assert tagged["cooking", None] >= 30
    assert {one.best for one in collection.predictions(["space-0"], group="tags")} == {"space", "science"}
    items = collection.queue(60, group="tags")
    assert {item.tag for item in items} == {"space", "medicine", "science"}
    assert all(item.candidates == (item.tag,) for item in items)
    assert collection.explain("medicine-20", "medicine", group="tags").score > 0
    assert collection.classify(group="tags").counts.filed == 0


def test_groups_do_not_touch_each_other(collection):
    teach(collection)
    collection.label(["space-7", "medicine-7"], "work", group="sphere")
    collection.label(["cooking-7", "football-7"], "leisure", group="sphere")
    assert by_id(collection, group="sphere")["space-0"].best == "work"
    assert accuracy(collection) > 0.97


def test_an_explanation_adds_up_to_the_margin(collection):
    teach(collection, each=5)
    prediction, reasons = by_id(collection)["space-20"], collection.explain("space-20")
    assert (reasons.category, reasons.rival) == ("space", prediction.runner_up)
    assert reasons.words + reasons.topic + reasons.neighbours == pytest.approx(prediction.margin, abs=1e-3)
    assert reasons.words > 0 < reasons.topic
    assert reasons.words_for[0].word in SUBJECTS["space"].split()
    assert all(word.weight < 0 for word in reasons.words_against)
    assert {example.category for example in reasons.examples} == {"space", reasons.rival}
    assert collection.explain("space-20", reasons.rival, "space").score == pytest.approx(-reasons.score)
    with pytest.raises(NotFoundError):
        collection.explain("space-20", "spice")


def test_defining_and_telling_words(collection):
    teach(collection)
    for subject, words in collection.defining_words(5).items():
        assert len(words) == 5
        assert set(words) <= set(SUBJECTS[subject].split())
    passage = collection.passage("space-20", "space")
    marked = [passage.text[start:end] for start, end in passage.highlights]
    assert passage.text == collection.document("space-20").text
    assert sum(word in SUBJECTS["space"].split() for word in marked) > len(marked) / 2


def test_a_text_is_classified_without_being_stored(collection):
    teach(collection)
    assert [one.best for one in collection.predict("The rocket put a satellite into lunar orbit")] == [
        "space"
    ]
    assert [(one.best, one.status) for one in collection.predict("zzz qqq")] == [(None, "unrelated")]
    assert collection.count() == 160


def test_wrong_labels_are_doubted_until_looked_at_again(collection, monkeypatch):
    teach(collection, each=12)
    assert collection.doubts() == []
    collection.label(["space-30"], "cooking")
    collection.label(["medicine-30"], "football")
    doubts = {(doubt.id, doubt.labeled, doubt.likely) for doubt in collection.doubts()}
    assert doubts == {("space-30", "cooking", "space"), ("medicine-30", "football", "medicine")}
    collection.label(["space-30"], "cooking")
    with monkeypatch.context() as patched:
        patched.delattr("docman.polar.learner.fit")  # confirming a label changes no model
        assert [doubt.id for doubt in collection.doubts()] == ["medicine-30"]
    collection.label(["football-30"], "space")
    assert {doubt.id for doubt in collection.doubts()} == {"medicine-30", "football-30"}


@pytest.mark.parametrize("each", [1, 2, 8])
def test_tiny_collections_can_be_reviewed_to_the_end(empty, each):
    empty.add(make_documents(each))
    while items := empty.queue(3):
        empty.status()
        for item in items:
            empty.label([item.id], subject_of(item.id))
    assert empty.classify().counts.labeled == 4 * each
    assert empty.explain("space-0").category == "space"
    assert set(empty.defining_words()) == set(SUBJECTS)
    empty.doubts()


def test_the_labels_since_the_last_new_category_are_counted(collection):
    def count():
        return group_state(collection._workspace, None).problems[0].since_new_category

    teach(collection, ["space", "medicine"], each=4)
    assert count() == 3
    collection.label(["space-9"], "space")
    assert count() == 4
    collection.label(["cooking-0"], "cooking")
    assert count() == 0
