"""Undoing a sync, and syncs that are cut off."""

import shutil
from copy import deepcopy

import pytest
from hosts.paperless_server import Drop, Reply
from sync.office import REVIEW_TAGS, REVIEW_TYPE

import docman
from docman.errors import HostError, NotFoundError


def give_much_to_do(office):
    """Returns what the host shows before the sync that will do it."""
    office.server.add_category("tags", "fuel", parent=office.car)
    office.model.filed, office.model.queue = [(3, "letter")], [(8, "letter")]
    office.sync()
    office.collection.label(["3", "8"], "contract")
    office.model.filed, office.model.queue = [(3, "fuel"), (5, "fuel"), (9, "letter")], [(6, "letter")]
    office.server.add_document("New", "text", tags=[office.tax])
    return office.server.snapshot()


def cut(server, when, condition):
    """From the first request that meets the condition, the connection stays dead."""

    def drop(request):
        raise Drop

    def watch(request):
        if condition(request):
            server.before = drop
            raise Drop

    setattr(server, when, watch)


def mend(server):
    server.before = server.after = lambda request: None
    server.run_tasks()


def is_edit(request):
    return request.path.endswith("bulk_edit/")


@pytest.mark.parametrize("action", ["sync", "undo_sync"])
def test_a_cut_at_any_request_loses_and_doubles_nothing(office, tmp_path, action):
    server, original = office.server, give_much_to_do(office)
    if action == "undo_sync":
        office.sync()
    folder = tmp_path / ".docman"
    office.collection.close()
    (folder / "config.toml").write_text("[sync]\nretries = 0\n")
    saved = deepcopy((server.documents, server.categories))

    def outcome(name, when=None, number=None):
        server.run_tasks()
        server.documents, server.categories = deepcopy(saved)
        server.requests.clear()
        with docman.open(shutil.copytree(folder, tmp_path / name)) as office.collection:
            if when:
                cut(server, when, lambda request: len(server.requests) == number)
                with pytest.raises(HostError):
                    getattr(office.collection, action)()
                mend(server)
            getattr(office.collection, action)()
            requests = list(server.requests)
            tags = sorted(row["name"] for field in server.categories.values() for row in field.values())
            state = server.snapshot(), tags, office.all_labels(), len(office.collection.history(None))
            # Both parts of a sync that was cut off halfway are undone as one.
            if halfway := action == "sync" and (when, number) == ("after", middle):
                office.collection.undo_sync()
            if halfway or action == "undo_sync":
                assert server.snapshot() == original
            return state, requests

    middle = None
    expected, requests = outcome("whole")
    edits = [number for number, request in enumerate(requests, 1) if is_edit(request)]
    middle = edits[3]
    cuts = [("after", number) for number, request in enumerate(requests, 1) if request.method == "POST"]
    # Every later read only checks a batch before it is written, so one of those stands for all.
    reads = {(one.path, one.query.get("fields")): at for at, one in enumerate(requests[: edits[0] - 1], 1)}
    reads = [at for (path, _), at in reads.items() if path.startswith(("/api/documents/", "/api/tags/"))]
    cuts += [
        ("before", number) for number in ([*reads, middle - 1, *edits] if action == "sync" else [1, middle])
    ]
    for when, number in cuts:
        assert outcome(f"{when}{number}", when, number)[0] == expected, (when, requests[number - 1])


@pytest.mark.parametrize(
    "filed, shown, label", [([3], {REVIEW_TAGS}, set()), ([3, 4, 5], set(), {"not tax"})]
)
def test_what_a_person_removes_after_a_cut_is_not_put_back(office, filed, shown, label):
    office.model.filed = [(id, "tax") for id in filed]
    cut(office.server, "after", is_edit)
    with pytest.raises(HostError):
        office.sync()
    mend(office.server)
    office.server.edit(3, tags=[])
    office.sync()
    assert (office.shows(3), office.labels(3), office.labels(4)) == (shown, label, set())


@pytest.mark.parametrize(
    "when, reply",
    [("before", Reply(200, {"result": "ERROR"})), ("after", Reply(400, "Error performing bulk edit."))],
)
def test_a_reply_that_misleads_teaches_nothing(office, when, reply):
    def mislead(request):
        if is_edit(request):
            raise reply

    office.model.filed = [(3, "tax")]
    setattr(office.server, when, mislead)
    with pytest.raises(HostError, match="its log"):
        office.sync()
    mend(office.server)
    office.sync()
    assert (office.shows(3), office.labels(3)) == ({"tax"}, set())


def test_a_cut_off_write_is_still_ours_when_its_document_returns_from_the_trash(office):
    office.model.filed = [(3, "tax")]
    cut(office.server, "after", is_edit)
    with pytest.raises(HostError):
        office.sync()
    mend(office.server)
    office.server.trash(3)
    office.sync()
    office.server.restore(3)
    office.sync()
    assert (office.shows(3), office.labels(3)) == ({"tax"}, set())


def test_undo_goes_back_sync_by_sync_and_switches_write_back_off(office):
    first = office.server.snapshot()
    second = give_much_to_do(office)
    office.sync()
    written = office.server.snapshot()
    office.sync()
    planned = office.collection.undo_sync(dry_run=True).changes
    assert (office.server.snapshot(), office.collection.connection().write_back) == (written, True)
    assert set(office.collection.undo_sync().changes) == set(planned)
    assert not office.sync().written
    assert office.server.snapshot() == second
    office.collection.undo_sync()
    assert office.server.snapshot() == first | {9: second[9]}
    with pytest.raises(NotFoundError):
        office.collection.undo_sync()
    office.collection.switch_write_back(True)
    office.sync()
    assert office.server.snapshot() == written


def test_undo_spares_what_people_did_since(office):
    office.model.filed, office.model.queue = [(id, "letter") for id in (3, 4, 5)], [(4, "letter")]
    office.sync()
    office.server.edit(3, document_type=office.invoice)
    office.answer(4, REVIEW_TYPE)
    assert "Left as they are: 3" in office.collection.undo_sync().notes[0]
    assert [office.shows(id) for id in (3, 4, 5)] == [{"invoice"}, {"letter"}, set()]
