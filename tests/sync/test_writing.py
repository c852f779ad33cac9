"""Sync to the host: what is written, what is spared, and the queue answered over there."""

import pytest
from sync.office import REVIEW_TAGS, REVIEW_TYPE

from docman.errors import HostError


def test_writes_nothing_until_switched_on_and_shows_exactly_what_it_will(office):
    office.collection.switch_write_back(False)
    office.collection.label(["3"], "contract")
    office.model.filed, office.model.queue = [(4, "tax")], [(5, "letter")]
    planned = office.sync()
    office.collection.switch_write_back(True)
    assert office.sync(dry_run=True).changes == planned.changes
    assert (office.server.writes, planned.written) == ([], False)
    assert set(office.sync().changes) == set(planned.changes)
    assert [office.shows(id) for id in (3, 4, 5)] == [{"contract"}, {"tax"}, {REVIEW_TYPE}]
    office.assert_at_rest()


def test_never_learns_from_its_own_writes(office):
    office.model.filed = [(3, "tax"), (3, "letter")]
    office.sync()
    office.server.edit(3, title="Another title")
    office.sync()
    assert (office.shows(3), office.labels(3)) == ({"tax", "letter"}, set())


@pytest.mark.parametrize("inbox", [False, True])
def test_a_correction_is_a_label_and_is_not_reverted(office, inbox):
    office.server.edit(3, tags=[office.inbox] * inbox)
    office.model.filed = [(3, "tax"), (3, "letter")]
    office.sync()
    office.server.edit(3, tags=[office.inbox] * inbox, document_type=office.invoice)
    office.sync()
    assert office.labels(3) == {"not tax", "not letter", "invoice"}
    office.collection.unlabel(["3"], group="tags")
    office.assert_at_rest()


def test_a_later_label_may_put_back_what_was_removed(office):
    office.server.edit(1, tags=[])
    office.sync()
    office.collection.label(["1"], "tax", group="tags")
    office.sync()
    assert "tax" in office.shows(1)


def test_what_a_person_set_is_never_removed_or_overwritten(office):
    hidden = office.server.add_category("document_type", "private")
    office.server.hidden_categories.add(("document_type", hidden))
    office.server.edit(3, document_type=hidden)
    office.server.edit(4, tags=[office.inbox], document_type=office.invoice)
    office.collection.label(["1", "3"], "letter")
    office.collection.reject(["1"], "tax", group="tags")
    office.model.filed = [(4, "letter")]
    conflicts = office.sync().conflicts
    assert sorted((one.id, one.field) for one in conflicts) == [
        ("1", "document_type"),
        ("1", "tags"),
        ("3", "document_type"),
    ]
    assert office.server.writes == []
    assert {"letter", "not tax"} <= office.labels(1)


def test_changed_on_both_sides_the_host_wins_and_says_so(office):
    office.collection.label(["3"], "letter")
    office.server.edit(3, document_type=office.invoice)
    assert "replaces the label" in office.sync().notes[0]
    assert office.labels(3) == office.shows(3) == {"invoice"}


def test_an_edit_made_while_the_model_runs_is_not_overwritten(office):
    def edit(request):
        if request.path == "/api/correspondents/":
            office.server.edit(3, document_type=office.invoice)

    office.model.filed = [(3, "letter"), (4, "letter")]
    office.server.after = edit
    office.sync()
    assert (office.shows(3), office.shows(4)) == ({"invoice"}, {"letter"})


def test_own_values_follow_the_labels(office):
    office.model.filed = [(4, "letter"), (5, "tax")]
    office.collection.label(["3"], "letter")
    office.sync()
    office.collection.undo()
    office.collection.label(["4"], "invoice")
    office.collection.reject(["5"], "tax", group="tags")
    office.sync()
    assert [office.shows(id) for id in (3, 4, 5)] == [set(), {"invoice"}, set()]


def test_a_doubted_filing_stays_and_is_asked_about_even_when_the_queue_is_full(office):
    ids = [office.server.add_document(f"n{number}", "text") for number in range(12)]
    office.sync()
    office.model.filed, office.model.queue = [(3, "letter")], [(id, "letter") for id in ids]
    office.sync()
    assert office.server.having("tags", REVIEW_TYPE) == set(ids[:10])
    office.model.filed, office.model.doubted = [(3, "invoice")], [(3, "letter")]
    office.sync()
    assert office.shows(3) == {"letter", REVIEW_TYPE}


def test_the_queue_is_answered_in_the_host(office):
    office.server.edit(6, document_type=office.letter, by=None)
    office.model.filed = [(4, "letter")]
    office.model.queue = [*((id, "letter") for id in (3, 4, 5, 6)), (7, "tax"), (8, "tax")]
    office.sync()
    office.server.edit(3, document_type=office.invoice)
    office.server.retag(7, add=[office.tax])
    for id in (3, 4, 5, 6):
        office.answer(id, REVIEW_TYPE)
    for id in (7, 8):
        office.answer(id, REVIEW_TAGS)
    office.sync()
    assert [office.labels(id) for id in range(3, 9)] == [
        {"invoice"},
        {"letter"},
        {"none", "not invoice", "not letter"},
        {"letter"},
        {"tax"},
        {"not tax"},
    ]
    office.collection.unlabel(["5"])
    office.assert_at_rest()


def test_a_question_stays_until_answered_on_either_side(office):
    office.model.queue = [(3, "letter"), (4, "tax")]
    office.sync()
    office.model.queue = []
    office.assert_at_rest()
    office.collection.label(["3"], "letter")
    office.collection.reject(["4"], "tax", group="tags")
    office.sync()
    assert (office.shows(3), office.shows(4)) == ({"letter"}, set())


def test_a_renamed_review_tag_works_and_a_deleted_one_answers_nothing(office):
    office.model.filed, office.model.queue = [(3, "letter"), (4, "letter")], [(3, "letter"), (4, "letter")]
    office.sync()
    tag = office.server.category_id("tags", REVIEW_TYPE)
    office.server.categories["tags"][tag]["name"] = "check"
    office.answer(3, "check")
    office.sync()
    office.server.delete_category("tags", tag)
    assert "review tag" in office.sync().notes[0]
    assert (office.labels(3), office.labels(4)) == ({"letter"}, set())
    office.assert_at_rest()
    office.server.add_category("tags", REVIEW_TYPE)
    office.sync()
    assert REVIEW_TYPE in office.shows(4)


def test_parents_that_come_with_our_tags_are_ours(office):
    server = office.server
    fuel = server.add_category("tags", "fuel", parent=office.car)
    office.sync()
    office.collection.reject(["5"], "car", group="tags")
    office.model.filed = [(3, "fuel"), (4, "fuel"), (5, "fuel")]
    office.sync()
    assert [office.shows(id) for id in (3, 4, 5)] == [{"car", "fuel"}, {"car", "fuel"}, set()]
    server.categories["tags"][office.car]["parent"] = office.tax  # paperless then adds the new parent
    server.retag(3, add=[fuel])
    server.retag(4, add=[fuel])
    office.collection.reject(["4"], "fuel", group="tags")
    office.sync()
    assert (office.labels(3), office.shows(3), office.shows(4)) == (set(), {"tax", "car", "fuel"}, set())


def test_our_parent_tag_stays_while_a_persons_tag_hangs_from_it(office):
    fuel = office.server.add_category("tags", "fuel", parent=office.car)
    office.model.filed = [(3, "car")]
    office.sync()
    office.server.retag(3, add=[fuel])
    office.collection.reject(["3"], "car", group="tags")
    office.sync()
    assert office.shows(3) == {"car", "fuel"}


def test_categories_renamed_merged_or_deleted_in_docman_leave_the_hosts_alone(office):
    office.collection.rename_category("tax", "taxes", group="tags")
    office.collection.merge_category("letter", "invoice")
    office.collection.delete_category("Acme", group="correspondent")
    office.assert_at_rest()
    office.collection.label(["3"], "taxes", group="tags")
    office.collection.label(["3"], "invoice")
    assert office.sync().conflicts == ()
    assert office.shows(3) == {"tax", "invoice"}


def test_bad_documents_do_not_spoil_a_batch(office):
    def spoil(request):
        if request.method == "POST" and 4 in office.server.documents:
            office.server.trash(4)
            office.server.read_only.add(6)

    office.server.read_only.add(3)
    office.server.before = spoil
    office.model.filed = [(id, "car") for id in range(3, 9)]
    office.sync()
    assert office.server.having("tags", "car") == {5, 7, 8}
    assert all(3 not in request.body["documents"] for request in office.server.writes)


def test_a_host_that_refuses_everything_is_not_hammered(office):
    ids = [office.server.add_document(f"n{number}", "text") for number in range(60)]
    office.server.denied.add(("POST", "/api/documents/bulk_edit/"))
    office.model.filed = [(id, "car") for id in ids]
    with pytest.raises(HostError, match="change documents"):
        office.sync()
    assert len(office.server.writes) <= 41


def test_a_name_that_the_host_refuses_holds_up_nothing_else(office):
    office.collection.label(["3"], "x" * 129, group="tags")
    office.collection.label(["3"], "letter")
    assert "128" in office.sync().notes[0]
    assert office.shows(3) == {"letter"}


def test_a_webhook_handles_a_new_document_and_ends_with_our_own_echo(office):
    id = office.server.add_document("New", "text", tags=[office.inbox])
    office.model.filed = [(id, "tax")]
    assert office.collection.sync_documents([str(id), "999", "x"]).added == 1
    assert office.shows(id) == {"inbox", "tax"}
    office.server.run_tasks()
    echoes, office.server.webhooks = office.server.webhooks, []
    assert echoes == [str(id)]
    assert office.collection.sync_documents(echoes).idle
    assert office.server.webhooks == []


def test_every_host_goes_through_the_whole_cycle(archive, empty, model):
    tax = archive.add_tag("tax")
    known, labeled, filed, asked = (archive.add(f"n{n}", "text", [tax] * (n == 0)) for n in range(4))
    empty.connect(archive.kind, archive.address)
    empty.sync()
    empty.label([labeled], "car", group="tags")
    model.filed, model.queue = [(filed, "tax")], [(asked, "tax")]
    empty.switch_write_back(True)
    empty.sync()
    assert [archive.tags(id) for id in (labeled, filed, asked)] == [{"car"}, {"tax"}, {REVIEW_TAGS}]
    archive.untag(filed, tax)
    assert (empty.sync().labels, empty.sync().idle) == (1, True)
    empty.undo_sync()
    assert [archive.tags(id) for id in (known, labeled, filed, asked)] == [{"tax"}, set(), set(), set()]
