"""The promise: what is filed rests on answers that nobody could choose whether to give."""

import random
import shutil
from dataclasses import replace

import pytest
from samples import SUBJECTS, make_documents, subject_of, with_cache

import docman


@pytest.fixture(scope="session")
def large_template(_templates):
    with docman.open(shutil.copytree(_templates / "empty", _templates / "large")) as collection:
        collection.add(make_documents(150))
    return with_cache(collection.folder)


@pytest.fixture
def large(large_template, tmp_path):
    with docman.open(shutil.copytree(large_template, tmp_path / ".docman")) as collection:
        yield collection


@pytest.fixture
def started(large):
    label_truly(large, first(2))
    return large


@pytest.fixture
def proven(started):
    prove(started)
    return started


def label_truly(collection, ids):
    for subject in SUBJECTS:
        collection.label([id for id in ids if subject_of(id) == subject], subject)


def first(count, subjects=SUBJECTS):
    return [f"{subject}-{number}" for subject in subjects for number in range(count)]


def filed_in(collection, group=None):
    return collection.predictions(status="filed", group=group)


def answer(collection, checks):
    collection.answer_checks({check.id: subject_of(check.id) for check in checks})


def prove(collection):
    for _ in range(3):
        if not filed_in(collection):
            answer(collection, collection.checks().checks)
    assert len(filed_in(collection)) > 300


def lookalikes(count, start=300):
    """Documents of an unknown kind that the model takes for space."""
    words = "cinema actor screen director studio premiere script scene"
    documents = make_documents(count, ["space"], start=start, seed=2)
    return [replace(one, id=f"film-{one.id}", text=f"{one.text} {words}") for one in documents]


def test_answers_earn_filing_and_status_tells_the_way_there(started):
    assert started.status().precision is None
    reasons, needed = set(), []
    for _ in range(5):
        items = started.queue(20)
        reasons |= {item.reason for item in items}
        label_truly(started, [item.id for item in items])
        needed.append(started.status().answers_needed)
    status = started.status()
    assert "spot check" in reasons
    assert needed[0] > 0 == needed[-1]
    assert status.precision.low >= 0.95
    assert [one.labeled for one in status.rounds] == list(range(8, 109, 20))
    assert len(filed_in(started)) == status.counts.filed > 300
    assert all(one.best == subject_of(one.id) for one in filed_in(started))
    assert started.predictions([filed_in(started)[0].id])[0].status == "filed"


def test_a_sheet_stays_until_it_is_answered_and_is_one_step(started):
    sheet = started.checks()
    assert 45 <= len(sheet.checks) <= 50 and sheet.would_file > 200
    assert started.checks() == sheet
    assert all(check.guess == subject_of(check.id) for check in sheet.checks)
    assert not filed_in(started)
    answer(started, sheet.checks)
    assert len(filed_in(started)) > 200
    started.undo()
    assert not filed_in(started)
    assert started.checks() == sheet


def test_a_wrong_guess_on_the_sheet_asks_for_more_checks(started):
    wrong, *right = started.checks().checks
    started.answer_checks({check.id: check.guess for check in right}, {wrong.id: wrong.guess})
    assert [(one.category, one.verdict) for one in started.labels([wrong.id])] == [(wrong.guess, "is not")]
    assert not filed_in(started)
    with pytest.raises(docman.InputError, match="both"):
        started.answer_checks({wrong.id: "space"}, {wrong.id: "space"})


def test_confirming_what_looks_right_proves_nothing(started):
    started.queue(1000)
    suggested = [one.id for one in started.predictions(status="suggested")]
    label_truly(started, random.Random(0).sample(suggested, 200))
    assert not filed_in(started)


@pytest.mark.parametrize("how", ["skipped", "passed over", "removed"])
def test_an_unanswered_check_counts_against_the_claim_until_it_is_answered(started, how):
    checks = started.checks(55).checks
    left_out = checks[:6]
    if how == "skipped":
        started.skip([check.id for check in left_out])
    if how == "removed":
        started.remove([check.id for check in left_out])
    answer(started, checks[6:])
    assert not filed_in(started)
    if how != "removed":
        assert started.status().open_checks == 6
        assert [check.id for check in started.checks().checks[:6]] == [check.id for check in left_out]
        answer(started, left_out)
        assert len(filed_in(started)) > 200
        assert started.status().open_checks == 0


def test_asking_again_does_not_get_past_a_check(started):
    label_truly(started, [item.id for item in started.queue(30)])
    head = started.queue(1)[0]
    assert head.reason == "spot check"
    label_truly(started, ["cooking-140"] if head.id != "cooking-140" else ["cooking-141"])
    assert started.queue(1)[0].id == head.id


def test_a_short_list_is_the_head_of_a_longer_one(started):
    for _ in range(5):
        label_truly(started, [item.id for item in started.queue(30)])
        short, long = ([item.id for item in started.queue(limit)] for limit in (15, 80))
        assert short == long[:15] == [item.id for item in started.queue(15)]


def test_a_long_list_that_is_only_read_costs_nothing(started):
    started.checks(150)
    prove(started)
    assert started.status().open_checks == 0


def test_confirming_most_of_the_filed_by_hand_withdraws_the_claim_about_the_rest(proven):
    filed = [one.id for one in filed_in(proven)]
    label_truly(proven, random.Random(0).sample(filed, 3 * len(filed) // 5))
    assert not filed_in(proven)


def test_wrong_labels_in_bulk_stop_filing(proven):
    checked = {label.id for label in proven.labels()}
    proven.label([id for id in first(150, ["space"]) if id not in checked][::2], "cooking")
    assert not [one for one in filed_in(proven) if one.best != subject_of(one.id)]


def test_a_category_that_is_newer_than_the_checks_is_not_filed_on_them(large):
    label_truly(large, first(2))
    large.merge_category("football", "cooking")
    for _ in range(2):
        checks = large.checks().checks
        large.answer_checks({one.id: subject_of(one.id).replace("football", "cooking") for one in checks})
    assert filed_in(large)
    large.label([one.id for one in filed_in(large) if subject_of(one.id) == "football"][:4], "sport")
    assert "sport" not in {one.best for one in filed_in(large)}


@pytest.mark.parametrize("archive", [False, True])
def test_evidence_holds_for_more_of_the_same_and_doubt_withholds_strangers_alone(large, archive):
    label_truly(large, first(60 if archive else 2))
    prove(large)
    large.add(make_documents(10, start=200, seed=1))
    large.add(lookalikes(60))
    filed = {one.id for one in filed_in(large)}
    assert len(filed) > 300
    assert len(filed & {one.id for one in make_documents(10, start=200)}) > 25
    assert not [id for id in filed if subject_of(id) == "film"]
    assert large.status().unproven_newcomers > 40


def test_newcomers_earn_their_own_evidence(proven):
    proven.add(lookalikes(300))
    assert "film" not in {subject_of(one.id) for one in filed_in(proven)}
    for _ in range(3):
        checks = proven.checks().checks
        proven.answer_checks({one.id: subject_of(one.id).replace("film", "space") for one in checks})
    assert sum(subject_of(one.id) == "film" for one in filed_in(proven)) > 100


def test_a_loose_text_is_filed_only_if_it_is_typical(proven):
    def filed(documents):
        return sum(proven.predict(one.text, title=one.title)[0].status == "filed" for one in documents)

    assert filed(make_documents(10, start=200, seed=1)) >= 8
    strangers = [replace(one, text=one.text.replace(" ", " scene ")[:60]) for one in lookalikes(20)]
    assert filed([replace(one, title="Film premiere") for one in strangers]) <= 1


def test_a_labelled_archive_earns_filing_for_documents_like_it(large):
    label_truly(large, first(30))
    assert len(filed_in(large)) > 400
    assert all(one.best == subject_of(one.id) for one in filed_in(large))


def test_the_queue_checks_what_an_archive_has_filed(large):
    label_truly(large, first(30))
    assert "spot check" in {item.reason for item in large.queue(10)}


def test_an_archive_that_was_read_folder_by_folder_does_too(empty):
    archive = sorted(make_documents(30), key=lambda one: subject_of(one.id))
    empty.add(archive)
    label_truly(empty, [one.id for one in archive])
    empty.add(make_documents(20, start=200, seed=1))
    assert len(filed_in(empty)) > 60


def test_imported_labels_of_only_some_subjects_earn_nothing(large):
    label_truly(large, first(60, ["space", "medicine", "cooking"]))
    assert not filed_in(large)
    assert large.status().precision is None


def test_labels_that_the_text_does_not_explain_earn_nothing(large):
    ids = first(40)
    large.label(ids[::2], "even")
    large.label(ids[1::2], "odd")
    assert not filed_in(large)
    assert large.status().precision.high < 0.85
    assert large.status().answers_needed is None


def test_answering_each_weeks_unfiled_post_earns_filing_and_keeps_it(empty):
    filed_by_week = []
    for week in range(14):
        ids = empty.add(make_documents(3, start=3 * week, seed=week)).ids
        guesses = empty.predictions(ids)
        assert all(one.best == subject_of(one.id) for one in guesses if one.status == "filed")
        label_truly(empty, [one.id for one in guesses if one.status != "filed"])
        filed_by_week.append(sum(one.status == "filed" for one in guesses))
    assert not any(filed_by_week[:4])
    assert sum(filed_by_week[-6:]) > 45


def test_a_tag_is_filed_on_documents_that_were_all_answered_for_it(large):
    large.label(first(90, ["space"]), "space", group="tags")
    assert not filed_in(large, "tags")
    large.reject(first(90, ["medicine", "cooking", "football"]), "space", group="tags")
    assert {subject_of(one.id) for one in filed_in(large, "tags")} == {"space"}


def test_tags_share_their_checks(large):
    for subject in SUBJECTS:
        large.label(first(3, [subject]), subject, group="tags")
        large.reject(first(3, set(SUBJECTS) - {subject}), subject, group="tags")
    checks = large.checks(group="tags").checks
    assert len(checks) <= 50
    large.answer_checks({one.id: subject_of(one.id) for one in checks}, group="tags")
    filed = filed_in(large, "tags")
    assert {one.best for one in filed} == set(SUBJECTS)
    assert sum(one.best == subject_of(one.id) for one in filed) >= 0.95 * len(filed) > 100


def test_checks_of_one_category_judge_its_suggestions_and_file_nothing(started):
    checks = started.checks(50, category="space").checks
    assert {check.guess for check in checks} == {"space"}
    assert started.suggestions("space").precision is None
    answer(started, checks)
    assert started.suggestions("space").precision.low > 0.9
    assert not filed_in(started)


def test_saved_verdicts_are_used_only_for_their_own_state(large, monkeypatch):
    monkeypatch.setattr("docman.workflow.review.verdicts._CACHED_FROM", 0)
    label_truly(large, first(30))
    status, predictions = large.status(), large.predictions()
    with docman.open(large.folder) as other:
        with monkeypatch.context() as patched:
            patched.delattr("docman.polar.learner.fit")
            assert (other.status(), other.predictions()) == (status, predictions)
        other.label(["space-99"], "cooking")
        assert other.predictions(["space-99"])[0].best == "cooking"
