"""Sync from the host: documents, people's labels, and what happens to both."""

import pytest
from hosts.paperless_server import PaperlessServer

import docman
from docman.errors import HostError, InputError


def names(collection, group):
    return {category.name for category in collection.categories(group=group)}


def test_learns_each_field_into_its_group(office):
    assert office.all_labels() == [
        ("1", "correspondent", "Acme", "is"),
        ("1", "default", "invoice", "is"),
        ("1", "tags", "tax", "is"),
        ("2", "default", "letter", "is"),
    ]
    assert office.collection.document("3").metadata["url"] == f"{office.server.url}/documents/3/details"
    office.assert_at_rest()


def test_fetches_only_the_text_that_changed(office):
    office.server.edit(4, content="rewritten")
    office.server.requests.clear()
    assert office.sync().updated == 1
    assert [
        one.query["id__in"] for one in office.server.requests if "content" in one.query.get("fields", "")
    ] == ["4"]
    assert [hit.id for hit in office.collection.search("rewritten")] == ["4"]


def test_a_removed_document_stays_out_until_it_is_asked_back(office):
    office.collection.remove(["4"])
    assert (office.sync().added, [one.id for one in office.collection.removed()]) == (0, ["4"])
    office.collection.bring_back(["4"])
    assert (office.sync().added, office.collection.document("4").id) == (1, "4")


def test_ten_thousand_unchanged_documents_take_a_handful_of_requests(office):
    for number in range(10_000 - 8):
        office.server.add_document(f"n{number}", "")
    assert office.sync().added == 10_000 - 8
    office.assert_at_rest()
    assert len(office.server.requests) <= 8


def test_a_bulk_edit_is_seen_before_modified_moves(office):
    office.server.retag(1, add=[office.car], remove=[office.tax])
    office.sync()
    assert office.labels(1) == {"car", "not tax", "invoice", "Acme"}


def test_inbox_values_wait_until_the_document_leaves_the_inbox(office):
    id = office.server.add_document(
        "New", "text", tags=[office.inbox, office.tax], document_type=office.letter
    )
    office.sync()
    assert office.labels(id) == set()
    office.server.retag(id, remove=[office.inbox])
    office.sync()
    assert office.labels(id) == {"tax", "not car", "letter"}
    assert "inbox" not in names(office.collection, "tags")


def test_a_guess_that_leaves_the_inbox_does_not_beat_a_label(office):
    id = office.server.add_document("New", "text", tags=[office.inbox], document_type=office.letter)
    office.sync()
    office.collection.label([id], "invoice")
    office.server.retag(id, remove=[office.inbox])
    assert len(office.sync().conflicts) == 1
    assert office.labels(id) == {"invoice"}


def test_the_user_chooses_what_is_learned(office):
    server, collection = office.server, office.collection
    todo = server.add_category("tags", "todo")
    id = server.add_document("New", "text", tags=[office.inbox, office.tax, todo], correspondent=office.acme)
    collection.connect("paperless", server.url, fields=["tags"], ignore=["todo"], learn_from_inbox=True)
    office.sync()
    server.categories["tags"][todo]["name"] = "to do"
    office.sync()
    assert office.labels(id) == {"tax"}
    collection.connect("paperless", server.url, fields=["tags", "correspondent"], ignore=[])
    office.sync()
    assert office.labels(id) == {"tax", "to do", "Acme"}


@pytest.mark.parametrize(
    "option, advice", [({"fields": ["tag"]}, "among: tags"), ({"ignore": ["Tax"]}, "mean 'tax'")]
)
def test_unknown_choices(office, option, advice):
    with pytest.raises(InputError, match=advice):
        office.collection.connect("paperless", office.server.url, **option)


def test_trashed_and_restored(office):
    office.model.filed = [(3, "tax")]
    office.sync()
    for id in (1, 3):
        office.server.trash(id)
    assert office.sync().removed == 2
    assert list(office.collection.search("page1")) == []
    for id in (1, 3):
        office.server.restore(id)
    assert office.sync().added == 2
    assert (office.labels(1), office.labels(3)) == ({"tax", "invoice", "Acme"}, set())


def test_renames_follow_the_id_even_when_a_new_tag_takes_the_name(office):
    office.server.categories["tags"][office.tax]["name"] = "taxes"
    office.server.edit(3, tags=[office.server.add_category("tags", "tax")])
    office.sync()
    assert ("taxes" in office.labels(1), office.labels(3)) == (True, {"tax"})


def test_a_name_without_letters(office):
    office.server.edit(3, tags=[office.server.add_category("tags", " \x1b ")])
    office.sync()
    assert office.labels(3) == {"unnamed"}


def test_two_users_types_of_one_name_are_one_category_until_one_is_renamed(office):
    server = office.server
    bens = server.add_category("document_type", "invoice", owner=9)
    server.edit(3, document_type=bens, owner=9)
    server.edit(4, owner=9)
    server.edit(5, owner=server.categories["document_type"][office.invoice]["owner"])
    office.model.filed = [(4, "invoice"), (5, "invoice")]
    assert office.sync().notes == ()
    assert (names(office.collection, "default"), office.labels(3)) == ({"invoice", "letter"}, {"invoice"})
    assert [server.documents[id]["document_type"] for id in (4, 5)] == [bens, office.invoice]
    server.categories["document_type"][bens]["name"] = "bill"
    assert office.sync().conflicts == ()
    assert ("invoice" in office.labels(1), office.labels(3)) == (True, {"bill"})


def test_categories_that_come_to_share_a_name_are_pointed_out_until_merged(office):
    office.server.categories["document_type"][office.letter] |= {"name": "invoice", "owner": 9}
    assert "docman category merge" in office.sync().notes[-1]
    office.collection.merge_category(f"invoice ({office.letter})", "invoice")
    assert office.sync().notes == ()


def test_storage_paths_are_learned_and_written_like_types(office):
    office.server.edit(3, storage_path=office.server.add_category("storage_path", "Car papers"))
    office.model.filed = [(4, "Car papers")]
    office.sync()
    assert office.labels(3) == office.shows(4) == {"Car papers"}
    office.collection.label(["5"], "Attic", group="storage_path")
    assert "Create it in paperless" in office.sync().notes[0]


def test_a_deleted_tag_teaches_nothing_and_is_not_made_again(office):
    office.collection.label(["3"], "tax", group="tags")
    office.server.delete_category("tags", office.tax)
    assert "deleted" in office.sync().notes[0]
    assert (names(office.collection, "tags"), office.labels(1)) == ({"car"}, {"invoice", "Acme"})
    assert office.server.writes == []


def test_a_deleted_tag_stays_a_category_for_documents_from_elsewhere(office):
    office.collection.add([docman.Document("mine", "A file", "text")])
    office.collection.label(["mine", "3"], "tax", group="tags")
    office.server.delete_category("tags", office.tax)
    office.sync()
    assert office.labels("mine") == {"tax"}
    assert office.server.writes == []


def test_a_tag_deleted_between_two_requests_is_no_correction(office):
    def delete(request):
        if request.path == "/api/tags/" and office.tax in office.server.categories["tags"]:
            office.server.delete_category("tags", office.tax)

    office.server.after = delete
    office.sync()
    office.sync()
    assert office.labels(1) == {"invoice", "Acme"}


def test_hidden_categories_and_denied_fields_keep_their_labels(office):
    before = office.all_labels()
    office.server.hidden_categories.add(("tags", office.tax))
    office.server.denied.add(("GET", "/api/document_types/"))
    denied, hidden = office.sync().notes
    assert "document_type is left" in denied and "not synced: tax." in hidden
    assert office.all_labels() == before


def test_connects_with_the_least_permissions(server, empty):
    server.add_document("a", "text")
    server.denied = {("GET", "/api/document_types/"), ("GET", "/api/correspondents/")}
    server.denied.add(("GET", "/api/storage_paths/"))
    assert empty.connect("paperless", server.url).groups == {"tags": "tags"}


def test_an_empty_listing_changes_nothing(office):
    before = office.all_labels()
    office.server.hidden = set(office.server.documents)
    for attempt in (office.sync, lambda: office.collection.connect("paperless", office.server.url)):
        with pytest.raises(HostError, match=r"shows no documents.*permission"):
            attempt()
    assert (office.all_labels(), len(office.collection.search("words"))) == (before, 8)


def test_a_listing_that_lost_much_is_believed_only_when_told(office):
    for number in range(12):
        office.server.hidden.add(office.server.add_document(f"n{number}", "text", tags=[office.car]))
    hidden, office.server.hidden = office.server.hidden, set()
    office.sync()
    before = office.all_labels()
    office.server.hidden = hidden
    synced = office.sync()
    assert (synced.removed, "--allow-removals" in synced.notes[0]) == (0, True)
    assert office.sync(allow_removals=True).removed == 12
    office.server.hidden = set()
    office.sync()
    assert office.all_labels() == before


def test_an_id_given_out_again_takes_no_labels_along(office):
    first = office.server.documents.pop(1)
    office.server.add_document("Another", "newcomer", id=1)
    office.sync()
    (hit,) = office.collection.search("newcomer")
    assert (office.labels(hit.id), office.shows(1)) == (set(), set())
    office.server.documents[1] = first
    office.sync()
    assert [hit.id for hit in office.collection.search("page1")] == ["1"]


def test_another_address_needs_moved_and_gets_no_request_before(office):
    with PaperlessServer() as other:
        other.documents, other.categories = office.server.documents, office.server.categories
        with pytest.raises(InputError, match="--moved"):
            office.collection.connect("paperless", other.url)
        assert other.requests == []
        office.collection.connect("paperless", other.url, moved=True)
        synced = office.sync()
    assert (synced.added, synced.labels) == (0, 0)
    assert office.collection.document("1").metadata["url"].startswith(other.url)
