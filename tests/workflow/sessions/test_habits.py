"""Reviewers as they are: whatever they pick, skip, accept or take back, a session claims nothing false."""

import sqlite3
from contextlib import closing

import pytest
from samples import make_documents, subject_of

import docman

SPACE = [f"space-{number}" for number in range(40)]


def is_space(id):
    return subject_of(id) == "space"


def answer(session, hits):
    for relevant in (True, False):
        session.mark([hit.id for hit in hits if is_space(hit.id) == relevant], relevant)


def read_until(session, is_done, members=40):
    """Answer truthfully, and check every claim on the way."""
    while not is_done(status := session.status()):
        assert status.recall <= status.found / members
        page = session.next(8)
        assert page
        answer(session, page)
    return status


def read_to_the_end(session, members=40):
    status = read_until(session, lambda status: status.can_stop, members)
    assert status.likely_done
    assert status.found >= 0.95 * members
    return status


@pytest.fixture
def session(collection):
    return collection.isolate("space", like=["space-0"])


def test_a_document_accepted_into_another_category_can_still_be_found(collection):
    collection.label(["cooking-0"], "cooking")
    collection.label(["football-0"], "football")
    collection.accept("cooking", SPACE[20:])
    assert read_to_the_end(collection.isolate("space", like=["space-0"])).found == 40


def test_draws_from_before_the_accepted_could_be_drawn_do_not_cover_them(collection):
    collection.label(SPACE[20:], "cooking")
    read_to_the_end(collection.isolate("space", like=["space-0"]), 20)
    # As the first release left it: the same documents were kept out by an acceptance, and its offers say nothing.
    with closing(sqlite3.connect(collection.folder / "docman.db")) as db, db:
        db.execute("INSERT INTO acceptances SELECT action_id, document_key, category_id FROM labels LIMIT 20")
        db.execute("DELETE FROM labels WHERE id <= 20")
        db.execute("UPDATE offers SET details = json_remove(details, '$.with_accepted')")
    with docman.open(collection.folder) as reopened:
        session = reopened.session("space")
        assert not session.status().likely_done
        assert read_to_the_end(session).found == 40


def test_marking_only_the_noes_of_a_page_leaves_the_rest_missing(session):
    page = session.next(140)
    session.mark([hit.id for hit in page if not is_space(hit.id)], False)
    status = session.status()
    assert (status.likely_done, status.found, status.skipped) == (False, 1, 39)
    assert "39 documents that you skipped or passed over" in status.advice
    assert {hit.id for hit in session.skipped()} == {hit.id for hit in session.next(39)} == set(SPACE[1:])
    session.mark(SPACE[1:], True)
    assert session.status().can_stop


def test_the_order_of_answering_a_page_changes_nothing(collection):
    statuses = []
    for name, order in (("forwards", 1), ("backwards", -1)):
        session = collection.isolate(name, like=["space-0"], group=docman.TAGS)
        page = session.next(70)[::order]
        for start in range(0, 70, 10):
            answer(session, page[start : start + 10])
        statuses.append(session.status())
    forwards, backwards = statuses
    assert (forwards.most_remaining, forwards.more_reads) == (backwards.most_remaining, backwards.more_reads)


def test_a_long_listing_commits_to_nothing(session):
    listing = session.next(1000)
    session.mark(listing[120].id, False)  # as if found by a search
    answer(session, session.next(3))
    assert session.status().skipped == 0
    assert read_to_the_end(session).read < 150


def test_a_question_left_open_in_another_tab_counts_as_missing_until_it_is_answered(session):
    left_open = session.question().id
    other = session.question(avoid=[left_open]).id
    session.mark(other, True)
    assert [hit.id for hit in session.skipped()] == [left_open]
    session.mark(left_open, True)
    assert session.status().skipped == 0


def test_a_skipped_member_answered_at_the_end_is_no_late_find(session):
    (hard,) = session.next()
    session.skip([hard.id, *(hit.id for hit in session.next(4))])
    before = read_until(session, lambda status: status.only_skipped_left)
    question = session.question()
    assert question.reason == "skipped"
    answer(session, session.skipped())
    after = session.status()
    assert after.can_stop
    assert after.since_last_find >= before.since_last_find


def test_a_document_skipped_twice_waits_until_the_end(session):
    session.skip([hit.id for hit in session.next(3)])
    read_until(session, lambda status: status.only_skipped_left)
    for _ in range(3):
        session.skip(session.question().id)
    assert session.question().reason != "skipped"


def test_undoing_and_changing_early_answers_take_the_claim_back(collection, session):
    first = session.next(8)
    step = session.mark([hit.id for hit in first], True).action
    read_to_the_end(session)
    collection.undo(step)
    assert not session.status().likely_done
    assert session.status().most_remaining >= 8
    session.mark([hit.id for hit in first], False)
    session.mark([hit.id for hit in first], True)
    assert session.status().can_stop


def test_undoing_the_last_answer_skips_nothing(collection, session):
    (first,) = session.next()
    session.mark(first.id, False)
    session.next()
    collection.undo()
    assert session.next() == [first]
    session.mark(first.id, True)
    assert session.status().skipped == 0


def test_documents_added_midway_are_read_as_deep_as_the_rest(collection, session):
    read_to_the_end(session)
    collection.add(make_documents(each=10, seed=1, start=100))
    status = session.status()
    assert not status.likely_done
    assert "40 documents are new" in status.advice
    assert all(int(hit.id.split("-")[1]) >= 100 for hit in session.next(15))
    assert read_to_the_end(session, 50).read < 190


def test_members_under_a_label_that_is_taken_off_are_missing_again(collection):
    collection.label(SPACE[25:], "misc")
    session = collection.isolate("space", like=["space-0"])
    read_to_the_end(session, 25)
    collection.delete_category("misc")
    assert not session.status().likely_done
    read_to_the_end(session)


def test_undoing_an_acceptance_brings_its_members_back_as_missing(collection, session):
    answer(session, session.next(19))
    session.accept(20)
    (step,) = collection.history(1)
    answer(session, session.next(100))
    assert session.status().can_stop
    collection.undo(step.number)
    assert not session.status().likely_done


def test_removing_the_finds_does_not_make_the_reading_look_dry(collection, session):
    page = session.next(60)
    finds = [hit.id for hit in page[::2]]
    session.mark(finds, True)
    session.mark([hit.id for hit in page[1::2]], False)
    collection.remove(finds)
    assert not session.status().likely_done


def test_ruling_out_documents_afterwards_proves_nothing_about_the_rest(collection, session):
    answer(session, session.next(70))
    before = session.status()
    collection.label([hit.id for hit in session.ranked(70)], "other")
    after = session.status()
    assert not after.can_stop
    assert after.most_remaining >= before.most_remaining


def test_no_estimate_is_given_while_the_start_is_dry_by_chance(collection):
    session = collection.isolate("odd", like=["space-0"])
    session.mark([hit.id for hit in session.next(45)], False)
    status = session.status()
    assert (status.remaining, status.likely_done) == (None, False)


def test_both_levels_come_with_their_cost(collection, session):
    collection.add(make_documents(each=60, seed=1, start=100)[60:])
    members = collection.search("id:space-*").total
    status = read_until(session, lambda status: status.since_last_find >= 12, members)
    assert 0 < status.more_reads_likely < status.more_reads
    assert (
        f"about {status.more_reads_likely} more to be probably done, or {status.more_reads} to"
        in status.advice
    )
    status = read_until(session, lambda status: status.likely_done, members)
    assert (status.can_stop, status.more_reads_likely, status.found) == (False, 0, members)
    assert status.advice.startswith("Probably done")
    assert status.remaining <= 1


def test_reading_on_after_an_acceptance_ends_with_the_readings_claim(collection, session):
    session.accept(5)
    answer(session, session.next(140))
    assert session.status().advice.startswith("Finished: at least")


def sampled(session, count):
    for _ in range(count // 5):
        answer(session, session.sample(5))


def test_an_accepted_border_keeps_its_figures_and_offers_no_more(session):
    sampled(session, 30)
    accepted = session.accept()
    status = session.status()
    assert (status.border.precision, status.border.recall) == (accepted.precision, accepted.recall)
    assert status.border.cut == status.accepted == accepted.cut
    left = sum(is_space(hit.id) for hit in session.ranked(None))
    assert abs(status.remaining - left) <= 5
    assert left <= status.most_remaining
    assert session.border().cut <= 3
    further = sum(is_space(hit.id) for hit in session.ranked(30)) / 30
    assert session.border(30).precision.low <= further <= session.border(30).precision.value < 0.25
    listed = session.documents()
    assert [one.accepted for one in listed] == [False] * status.found + [True] * status.accepted


def test_samples_that_are_passed_over_widen_the_intervals(session):
    page = session.sample(40, cut=80)
    session.mark([hit.id for hit in page if is_space(hit.id)], True)
    session.skip([hit.id for hit in page if not is_space(hit.id)])
    truth = sum(is_space(hit.id) for hit in session.ranked(80)) / 80
    border = session.accept(80)
    assert border.precision.low <= truth
    assert session.status().border.precision == border.precision


def test_samples_stop_counting_when_the_list_has_changed(collection, session):
    sampled(session, 10)
    collection.add(make_documents(each=20, seed=1, start=100))
    assert (session.border().sampled, session.border().samples_wanted) == (0, 50)
