"""The promise: what is filed rests on evidence."""

from dataclasses import replace

import numpy as np
import pytest
from samples import SUBJECTS, make_documents, subject_of

import docman
from docman.stats.precision import Checks, Evidence, passes, tally


def world(random, size, floors):
    """Guesses whose errors fall with the margin, down to each category's floor."""
    category, margin = random.integers(len(floors), size=size), random.uniform(0, 1.4, size)
    error = np.array(floors)[category] + 1 / (1 + np.exp(8 * margin))
    return Checks(category, margin, random.random(size) > error)


def filed(checks, pool, categories, precision=0.95):
    bars = Evidence.of(checks, categories).filing_thresholds(
        tally(pool.category, pool.margin, categories), precision
    )
    return passes(pool.category, pool.margin, bars)


@pytest.mark.parametrize(("floor", "least", "most"), [(0.002, 36, 40), (0.09, 0, 4), (0.2, 0, 0)])
def test_filing_starts_only_where_the_promise_can_be_kept(floor, least, most):
    random = np.random.default_rng(0)
    pool = world(random, 5000, [floor] * 3)
    chosen = [filed(world(random, 150, [floor] * 3), pool, 3) for _ in range(40)]
    precisions = [pool.right[some].mean() for some in chosen if some.any()]
    assert least <= len(precisions) <= most
    assert floor > 0.05 or min(precisions) >= 0.95


def test_a_few_clean_checks_or_only_hard_ones_earn_nothing():
    random = np.random.default_rng(1)
    pool, many = world(random, 3000, [0, 0]), world(random, 2000, [0, 0])
    assert not filed(Checks(np.arange(12) % 2, np.ones(12), np.ones(12, bool)), pool, 2).any()
    assert not filed(Checks(*(column[many.margin < 0.2] for column in many)), pool, 2).any()


def test_a_handful_of_checks_gives_no_estimate():
    random = np.random.default_rng(5)
    pool = world(random, 3000, [0.5, 0.5])
    guesses = tally(pool.category, pool.margin, 2)
    assert Evidence.of(world(random, 5, [0.5, 0.5]), 2).precision(guesses) is None
    assert Evidence.of(world(random, 6, [0.5, 0.5]), 2).precision(guesses) is not None


def test_a_poor_or_unchecked_category_is_not_filed_and_holds_no_other_back():
    random = np.random.default_rng(2)
    pool = world(random, 6000, [0, 0, 0, 0, 0.3, 0])
    chosen = filed(world(random, 400, [0, 0, 0, 0, 0.3]), pool, 6)
    assert set(pool.category[chosen]) == {0, 1, 2, 3}


def test_a_higher_promise_files_less():
    random = np.random.default_rng(3)
    pool, checks = world(random, 5000, [0.02]), world(random, 1000, [0.02])
    loose, usual, strict = (filed(checks, pool, 1, precision).sum() for precision in (0.8, 0.95, 0.995))
    assert loose > usual > strict == 0


def test_the_interval_holds_the_truth_and_narrows():
    random = np.random.default_rng(4)
    pool = world(random, 20_000, [0.05, 0.05])
    guesses = tally(pool.category, pool.margin, 2)
    few, many = (
        [Evidence.of(world(random, n, [0.05] * 2), 2).precision(guesses) for _ in range(30)]
        for n in (40, 600)
    )
    for intervals in (few, many):
        assert sum(one.low <= pool.right.mean() for one in intervals) >= 24
    assert max(one.high - one.low for one in many) < min(one.high - one.low for one in few)


@pytest.fixture
def large(empty):
    empty.add(make_documents(150))
    return empty


def label_truly(collection, ids):
    for subject in SUBJECTS:
        collection.label([id for id in ids if subject_of(id) == subject], subject)


def first(count, subjects=SUBJECTS):
    return [f"{subject}-{number}" for subject in subjects for number in range(count)]


def filed_in(collection, group=None):
    return collection.predictions(status="filed", group=group)


def test_answers_earn_filing_and_status_tells_the_way_there(large):
    (large.folder / "config.toml").write_text("[review]\nspot_check_every = 2\n")
    with docman.open(large.folder) as collection:
        label_truly(collection, first(2))
        assert collection.status().precision is None
        reasons, needed = set(), []
        for _ in range(8):
            items = collection.queue(20)
            reasons |= {item.reason for item in items}
            label_truly(collection, [item.id for item in items])
            needed.append(collection.status().answers_needed)
        status = collection.status()
        assert "spot check" in reasons
        assert needed[0] > 0 == needed[-1]
        assert status.precision.low >= 0.95
        assert [one.labeled for one in status.rounds] == list(range(8, 169, 20))
        assert len(filed_in(collection)) == status.counts.filed > 300
        assert all(one.best == subject_of(one.id) for one in filed_in(collection))
        assert collection.predictions([filed_in(collection)[0].id])[0].status == "filed"

        # The checks hold for more of the same, but not for a flood of something else.
        collection.add(make_documents(10, start=200, seed=1))
        assert sum(one.id.endswith("-205") for one in filed_in(collection)) >= 3
        lookalikes = make_documents(60, ["space"], start=300, seed=2)
        collection.add(
            replace(one, id=f"film-{one.id}", text=f"{one.text} cinema actor") for one in lookalikes
        )
        assert len(filed_in(collection)) > 300
        assert not [one for one in filed_in(collection) if subject_of(one.id) == "film"]


def test_imported_labels_earn_filing_if_they_are_like_the_rest(large):
    label_truly(large, first(30))
    assert len(filed_in(large)) > 400
    assert all(one.best == subject_of(one.id) for one in filed_in(large))


def test_imported_labels_of_only_some_subjects_earn_nothing(large):
    label_truly(large, first(60, ["space", "medicine", "cooking"]))
    assert not filed_in(large)
    assert large.status().precision is None


def test_labels_that_the_text_does_not_explain_earn_nothing(large):
    ids = first(40)
    large.label(ids[::2], "even")
    large.label(ids[1::2], "odd")
    assert not filed_in(large)
    assert large.status().precision.high < 0.75
    assert large.status().answers_needed is None


def test_a_tag_needs_counter_examples_to_be_filed(large):
    large.label(first(60, ["space"]), "space", group="tags")
    assert not filed_in(large, "tags")
    large.reject(first(60, ["medicine", "cooking", "football"]), "space", group="tags")
    assert {subject_of(one.id) for one in filed_in(large, "tags")} == {"space"}


def test_saved_verdicts_are_used_only_for_their_own_state(large, monkeypatch):
    monkeypatch.setattr("docman.workflow.review.verdicts._SHELVED_FROM", 0)
    label_truly(large, first(30))
    status, predictions = large.status(), large.predictions()
    with docman.open(large.folder) as other:
        with monkeypatch.context() as patched:
            patched.delattr("docman.polar.learner.fit")
            assert (other.status(), other.predictions()) == (status, predictions)
        other.label(["space-99"], "cooking")
        assert other.predictions(["space-99"])[0].best == "cooking"
