"""Only what a person did in the host becomes a label."""

import pytest
from sync.office import REVIEW_TYPE

import docman


def test_what_a_workflow_adds_or_removes_after_our_write_is_no_label(office):
    office.model.filed = [(3, "letter"), (4, "tax")]
    office.sync()
    office.server.edit(3, tags=[office.car], by=None)
    office.server.edit(4, tags=[], by=None)
    office.sync()
    assert (office.labels(3), office.labels(4)) == (set(), set())
    assert (office.shows(3), "tax" in office.shows(4)) == ({"letter", "car"}, False)
    office.assert_at_rest()


def test_the_hosts_guesses_count_only_once_a_person_has_approved_them(office):
    server = office.server
    unseen = server.add_document("a", "text", document_type=office.letter, by=None)
    approved = server.add_document("b", "text", document_type=office.letter, tags=[office.inbox])
    server.edit(approved, tags=[])
    server.edit(approved, tags=[office.car], by=None)
    assert "--learn-from-inbox" in office.sync().notes[0]
    assert (office.labels(unseen), office.labels(approved)) == (set(), {"letter"})
    office.collection.connect("paperless", server.url, learn_from_inbox=True)
    office.sync()
    assert office.labels(unseen) == {"letter"}


@pytest.mark.parametrize("user, audit_log", [("docman", True), ("anna", True), ("docman", False)])
def test_our_later_writes_are_not_learned_after_a_restore(office, tmp_path, user, audit_log):
    server = office.server
    server.username, server.audit_log = user, audit_log
    office.model.queue = [(6, "letter")]
    office.sync()
    office.collection.backup(tmp_path / "backup")
    office.collection.label(["6"], "invoice")
    office.model.filed, office.model.queue = [(3, "letter"), (3, "tax")], []
    office.sync()
    server.edit(5, document_type=office.invoice)
    docman.restore(tmp_path / "backup", tmp_path / "restored")
    with docman.open(tmp_path / "restored") as office.collection:
        office.sync()
        office.sync()
        assert (office.labels(3), office.labels(6), office.shows(3)) == (set(), set(), {"letter", "tax"})
        assert office.labels(5) == ({"invoice"} if audit_log else set())
        server.edit(7, document_type=office.letter)
        office.sync()
        assert office.labels(7) == {"letter"}


def test_a_second_collection_knows_the_writes_of_the_first(office, tmp_path):
    office.model.filed, office.model.queue = [(3, "letter")], [(4, "letter")]
    office.sync()
    with docman.open(tmp_path / "second", create=True) as office.collection:
        office.collection.connect("paperless", office.server.url)
        office.sync()
        assert (office.labels(2), office.labels(3)) == ({"letter"}, set())
        office.collection.disconnect(take_back=True)
    assert (office.shows(3), REVIEW_TYPE in office.shows(4)) == (set(), False)


@pytest.mark.parametrize(
    "setting, advice", [({"is_superuser": False}, "superuser"), ({"username": "anna"}, "user named docman")]
)
def test_what_keeps_docman_from_telling_authors_is_named(office, setting, advice):
    vars(office.server).update(setting)
    office.server.edit(3, document_type=office.letter, owner=9)
    assert advice in office.sync().notes[0]
    assert office.labels(3) == {"letter"}


def test_a_guess_counts_once_a_person_has_sorted_its_document(office):
    id = office.server.add_document("a", "text", document_type=office.letter, by=None)
    office.sync()
    office.server.retag(id, add=[office.car])  # in bulk, so perhaps unseen
    office.sync()
    assert office.labels(id) == {"car"}
    office.server.edit(id, correspondent=office.acme)
    office.sync()
    assert office.labels(id) == {"car", "Acme", "letter"}


def test_values_from_the_upload_form_are_a_persons_and_later_guesses_are_not(office):
    id = office.server.add_document("a", "text")
    office.server.upload(id, tags=[office.tax], document_type=office.letter)
    office.server.edit(id, correspondent=office.acme, tags=[office.tax, office.car], by=None)
    office.sync()
    assert office.labels(id) == {"tax", "letter"}


def test_an_archive_that_a_script_brought_in_is_learned(server, empty):
    server.add_document("a", "text", document_type=server.add_category("document_type", "letter"), by=None)
    empty.connect("paperless", server.url)
    assert empty.sync().labels == 1
