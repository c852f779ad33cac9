"""The inbox: suggestions in place of the host's guesses, notes that explain them, and approval."""

import pytest
from sync.office import REVIEW_TAGS, REVIEW_TYPE


def arrive(office, **guesses):
    tags = [office.inbox, *guesses.pop("tags", [])]
    return office.server.add_document("New", "text", tags=tags, **guesses)


@pytest.mark.parametrize("audit_log", [True, False])
def test_a_suggestion_replaces_the_hosts_guess_and_undo_puts_that_back(office, audit_log):
    office.server.audit_log = audit_log
    id = arrive(office, document_type=office.invoice)
    office.model.suggested = [(id, "letter"), (id, "tax"), (3, "letter")]
    office.model.queue = [(id, "letter")]
    office.sync()
    assert (office.shows(id), office.shows(3), office.labels(id)) == (
        {"inbox", "letter", "tax"},
        set(),
        set(),
    )
    assert "Suggested document type: letter. It looks so." in office.server.note(id)
    office.assert_at_rest()
    office.collection.undo_sync()
    assert (office.shows(id), office.server.note(id)) == ({"inbox", "invoice"}, "")


@pytest.mark.parametrize("audit_log", [True, False])
@pytest.mark.parametrize("how", ["by a person", "by a rule that does not guess"])
def test_what_is_no_guess_stays_in_the_inbox(office, audit_log, how):
    office.server.audit_log = audit_log
    if how == "by a person":
        id = arrive(office)
        for _ in range(60):  # the server's clock ticks with each edit
            office.server.edit(id, document_type=office.invoice)
    else:
        office.server.categories["document_type"][office.invoice]["matching_algorithm"] = 0
        id = arrive(office, document_type=office.invoice)
    office.model.suggested = [(id, "letter")]
    office.sync()
    assert office.shows(id) == {"inbox", "invoice"}
    assert "left as it is, but looks like letter" in office.server.note(id)


@pytest.mark.parametrize("audit_log", [True, False])
def test_taking_the_inbox_tag_off_confirms_and_undo_spares_that(office, audit_log):
    office.server.audit_log = audit_log
    id = arrive(office)
    office.model.filed, office.model.suggested = [(id, "letter")], [(id, "tax")]
    office.sync()
    office.server.retag(id, remove=[office.inbox])
    office.collection.undo_sync()
    assert (office.shows(id), office.labels(id)) == ({"letter", "tax"}, {"letter", "tax", "not car"})


@pytest.mark.parametrize("audit_log", [True, False])
@pytest.mark.parametrize("corrected, learned", [(0, 0), (1, 6)])
def test_clearing_a_full_inbox_unread_teaches_nothing(office, audit_log, corrected, learned, monkeypatch):
    monkeypatch.setattr("docman.sync.authors.MOST_AT_A_STROKE", 3)
    office.server.audit_log = audit_log
    ids = [arrive(office, correspondent=office.acme) for _ in range(6)]
    office.model.suggested = [(id, "letter") for id in ids]
    office.sync()
    for id in ids[:corrected]:
        office.server.edit(id, document_type=office.invoice)
    for id in ids:
        office.server.retag(id, remove=[office.inbox])
    office.sync()
    office.assert_at_rest()
    assert sum(bool(office.labels(id) & {"letter", "invoice", "Acme"}) for id in ids) == learned
    assert office.shows(ids[-1]) == {"letter", "Acme"}


def test_a_workflow_that_empties_the_inbox_confirms_nothing(office):
    id = arrive(office, correspondent=office.acme)
    office.model.suggested = [(id, "letter")]
    office.sync()
    office.server.edit(id, tags=[], by=None)
    office.sync()
    assert (office.shows(id), office.labels(id)) == ({"Acme"}, set())


def test_a_question_is_spelt_out_in_a_note_that_goes_with_the_answer(office):
    office.server.notes[3].append({"id": 0, "note": "Mine."})
    office.model.queue, office.model.suggested = [(3, "letter"), (4, "tax")], [(3, "letter")]
    office.sync()
    assert "Is the document type letter?" in office.server.note(3) and REVIEW_TYPE in office.server.note(3)
    assert "Should this have the tag tax?" in office.server.note(4) and REVIEW_TAGS in office.server.note(4)
    office.answer(3, REVIEW_TYPE)
    office.sync()
    assert office.server.note(3) == "Mine."


def test_without_permission_for_notes_the_rest_goes_on(office):
    office.server.denied.add(("GET", "/api/documents/3/notes/"))
    office.model.queue = [(3, "letter")]
    assert "notes" in office.sync().notes[0]
    assert office.shows(3) == {REVIEW_TYPE}
