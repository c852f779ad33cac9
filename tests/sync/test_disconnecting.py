"""Ending a connection, with and without taking back what docman did."""

import pytest
from hosts.paperless_server import PaperlessServer


@pytest.fixture
def before(office):
    """What the host showed before docman wrote a bit of everything."""
    new = office.server.add_document("New", "text", tags=[office.inbox], document_type=office.invoice)
    before = office.server.snapshot()
    office.collection.label(["3"], "contract")
    office.model.filed, office.model.suggested = [(4, "tax")], [(new, "letter")]
    office.sync()
    office.model.queue = [(5, "letter")]
    office.sync()
    return before


def category_names(server):
    return {row["name"] for field in server.categories.values() for row in field.values()}


def test_take_back_leaves_the_host_as_it_was(run, office, before):
    written = office.server.snapshot()
    assert "- contract" in run("disconnect", "--take-back", "--dry-run").stdout
    assert office.server.snapshot() == written != before
    run("disconnect", "--take-back")
    assert office.server.snapshot() == before and not any(office.server.notes.values())
    assert category_names(office.server) == {"tax", "car", "inbox", "invoice", "letter", "Acme"}
    assert (office.collection.connection(), office.labels(3)) == (None, {"contract"})
    assert "docman connect" in run("disconnect", status=1).stderr


@pytest.mark.parametrize("reason", ["used", "perhaps used out of sight"])
def test_a_category_of_ours_that_people_use_is_not_deleted(office, before, reason):
    if reason == "used":
        office.server.edit(6, document_type=office.server.category_id("document_type", "contract"))
    else:
        office.server.is_superuser = False
    assert "contract" in office.collection.disconnect(take_back=True).notes[-1]
    assert "contract" in category_names(office.server)


def test_after_reconnecting_our_writes_are_still_ours(office, before):
    office.server.audit_log = False
    office.server.requests.clear()
    office.collection.disconnect()
    assert office.server.requests == []
    assert not office.collection.connect("paperless", office.server.url).write_back
    office.sync()
    assert (office.shows(4), office.labels(4)) == ({"tax"}, set())


def test_another_archive_can_be_connected_afterwards(office, before):
    office.collection.disconnect()
    with PaperlessServer() as other:
        other.add_document("Elsewhere", "newcomer")
        office.collection.connect("paperless", other.url)
        synced = office.collection.sync()
    (hit,) = office.collection.search("newcomer")
    assert (synced.added, synced.removed, office.labels(hit.id)) == (1, 0, set())


@pytest.mark.parametrize("options", [(), ("-C", "deep/down"), ("-C", "volume")])
def test_a_failed_connect_leaves_nothing(run, server, tmp_path, options):
    (tmp_path / "volume").mkdir()
    (tmp_path / "volume" / "token").write_text("mine")
    before = set(tmp_path.rglob("*"))
    assert "shows no documents" in run(*options, "connect", "paperless", server.url, status=1).stderr
    assert set(tmp_path.rglob("*")) == before
