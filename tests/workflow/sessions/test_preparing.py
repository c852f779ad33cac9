"""A session can retrain for either answer while a person reads."""

import shutil

import pytest
from samples import subject_of

import docman
from docman.polar import isolating
from docman.workflow.sessions import ranking


@pytest.fixture(params=["everything", "shortlist"])
def session(request, collection, monkeypatch):
    if request.param == "shortlist":
        monkeypatch.setattr(ranking, "SHORTLIST_FROM", 0)
        monkeypatch.setattr(ranking, "SHORTLIST", 24)
        monkeypatch.setattr(ranking, "SHORTLIST_LASTS", 0.3)
    return collection.isolate("space", like=["space-0", "space-1"])


@pytest.fixture
def fits(monkeypatch):
    """A list that grows with each model fitted."""
    made, learn = [], isolating.learn
    monkeypatch.setattr(isolating, "learn", lambda *given: made.append(1) or learn(*given))
    return made


def answer(session, id, turn):
    if turn % 7 == 3:
        session.skip(id)
    else:
        session.mark(id, subject_of(id) == "space" and turn % 3 != 1)


def test_preparing_changes_no_offer_and_no_claim(session, collection, tmp_path):
    with docman.open(shutil.copytree(collection.folder, tmp_path / "twin")) as twin:
        unprepared = twin.session("space")
        for turn in range(25):
            (hit,), (expected,) = session.next(), unprepared.next()
            assert (hit.id, hit.score, hit.reason) == (expected.id, expected.score, expected.reason)
            session.prepare(hit.id)
            answer(session, hit.id, turn)
            answer(unprepared, hit.id, turn)
        assert session.status() == unprepared.status()


def test_after_preparing_neither_an_answer_nor_a_skip_waits_for_a_fit(session, fits):
    question = session.question()
    for turn in range(10):
        session.prepare(question.id)
        assert fits
        fits.clear()
        answer(session, question.id, turn)
        question = session.question()
        assert not fits


def test_documents_added_midway_are_prepared_for_too(session, collection, fits):
    for turn in range(6):
        answer(session, session.next()[0].id, turn)
    collection.add(docman.Document(f"space-new-{n}", "", f"Rocket {n} reached orbit.") for n in range(60))
    first = session.next()[0].id
    session.prepare(first)
    fits.clear()
    session.mark(first, True)
    assert "new" in first and "new" in session.next()[0].id
    assert not fits


def test_an_answer_other_than_the_prepared_ones_counts(session):
    (hit,) = session.next()
    session.prepare(hit.id)
    session.mark(hit.id, False)
    session.mark([f"cooking-{number}" for number in range(20)], True)
    assert subject_of(session.next()[0].id) == "cooking"


def test_nothing_is_prepared_for_an_answered_document(session, fits):
    session.prepare("space-0")
    assert not fits
