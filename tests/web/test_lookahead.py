"""The server prepares the next question while the reviewer reads."""

import queue

import pytest
from playwright.sync_api import expect
from web.browsing import members, press, says, shown

from docman import Session
from docman.web import lookahead


@pytest.fixture
def prepared(monkeypatch):
    """Treat the collection as large. Gives a call that waits for the next question to be prepared, and names it."""
    done, prepare = queue.Queue(), lookahead.Lookahead.prepare

    def reporting(self, collection, task, card, choose):
        prepare(self, collection, task, card, choose)
        following = self._cards.get(lookahead._key(collection, task)).following
        done.put(following and following.id)

    monkeypatch.setattr(lookahead, "FROM_DOCUMENTS", 0)
    monkeypatch.setattr(lookahead.Lookahead, "prepare", reporting)
    return lambda: done.get(timeout=30)


def test_the_prepared_question_follows_an_answer_and_stays_through_reload_and_undo(prepared, visit, taught):
    page, asked = visit("/review"), []
    for key in ("1", "ArrowRight", "1"):
        asked.append(shown(page))
        following = prepared()
        press(page, key)
        assert shown(page) == following not in asked
    assert [id in members(taught) for id in asked] == [True, False, True]
    prepared()
    page.reload()
    assert shown(page) == following
    press(page, "ArrowLeft")
    says(page, "Undone")
    assert shown(page) == asked[-1] not in members(taught)


@pytest.mark.parametrize("change", ["label", "remove"])
def test_a_prepared_document_that_was_dealt_with_elsewhere_is_not_asked(prepared, visit, taught, change):
    page = visit("/review")
    asked, following = shown(page), prepared()
    if change == "label":
        taught.label([following], "space")
    else:
        taught.remove([following])
    press(page, "1")
    assert shown(page) not in (asked, following)


def test_the_question_after_a_change_of_categories_offers_them_as_they_are(prepared, visit, taught):
    page = visit("/review")
    shown(page), prepared()
    taught.rename_category("space", "astronomy")
    press(page, "ArrowRight")
    assert sorted(page.locator(".choice span").all_inner_texts()) == ["astronomy", "cooking", "medicine"]


def test_a_session_prepares_for_the_document_on_the_screen(visit, collection, monkeypatch):
    done, prepare = queue.Queue(), Session.prepare
    monkeypatch.setattr(Session, "prepare", lambda self, id: prepare(self, id) or done.put(id))
    collection.isolate("space", like=["space-0"])
    page, asked = visit("/session?name=space"), []
    for key in "yns":
        asked.append(shown(page))
        assert done.get(timeout=30) == asked[-1]
        press(page, key)
        assert shown(page) not in asked
    assert [id in members(collection) for id in asked] == [True, False, False]


def test_the_next_doubt_is_prepared_too_and_the_last_page_counts_the_skipped(prepared, visit, taught):
    for subject in ("space", "medicine", "cooking"):
        taught.label([f"{subject}-{number}" for number in range(3, 10)], subject)
    taught.label(["space-20"], "cooking")
    taught.label(["cooking-20"], "medicine")
    page = visit("/doubts")
    first, second = shown(page), prepared()
    assert {first, second} == {"space-20", "cooking-20"}
    press(page, "2")  # what the other labels say
    assert (shown(page), prepared(), members(taught)[first]) == (second, None, first.partition("-")[0])
    press(page, "ArrowRight")
    expect(page.locator("#done h2")).to_have_text("1 skipped")
