"""The paperless host against each trap of the real API."""

import logging
import threading
from contextlib import closing

import pytest
from hosts.paperless_server import Drop, PaperlessServer, Reply

from docman.errors import HostError, InputError, NotFoundError
from docman.hosts import HostRefusal, open_host


def connect(address, token_file=None, timeout=30):
    return closing(open_host("paperless", address, token_file, timeout=timeout, retries=2))


def listed(address, **options):
    with connect(address, **options) as host:
        return sorted(int(entry.id) for entry in host.entries())


def always(fault):
    def hook(request):
        raise fault

    return hook


@pytest.mark.parametrize("tail", ["/", "/api", "/api/", "/dashboard", "/documents/7/details?x=1#y", " "])
def test_addresses_as_people_paste_them(server, tail):
    with connect(server.url + tail) as host:
        assert host.address == server.url


@pytest.mark.parametrize("address", ["paperless.local", "ftp://x", "http://", "http://me:hunter2@127.0.0.1"])
def test_malformed_addresses(server, address):
    with pytest.raises(InputError) as error:
        connect(address)
    assert "hunter2" not in str(error.value)


def test_unknown_host_names_the_installed_ones():
    with pytest.raises(NotFoundError, match="one of: paperless"):
        open_host("paperles", "", None, timeout=1, retries=0)


def test_wrong_path(server):
    with pytest.raises(HostError, match=r"not the address of paperless.*docman connect"):
        listed(server.url + "/wrong")


@pytest.mark.parametrize("reply", [Reply(200, "<html>"), Reply(200, {"results": []}), Reply(404, "Nope")])
def test_some_other_server(server, reply):
    server.release, server.before = None, always(reply)
    with pytest.raises(HostError, match="does not answer as paperless"):
        listed(server.url)


def test_the_token_follows_no_redirect_and_no_proxy(server, monkeypatch):
    with PaperlessServer() as other:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        server.before = always(Reply(302, Location=f"{other.url}/api/documents/"))
        with pytest.raises(HostError, match="redirects"):
            listed(server.url)
        assert other.requests == []


@pytest.mark.parametrize("token, advice", [("", "no token.*My Profile"), ("stale", "not accept.*My Profile")])
def test_missing_or_bad_token(server, monkeypatch, token, advice):
    monkeypatch.setenv("PAPERLESS_TOKEN", token)
    with pytest.raises(HostError, match=advice):
        listed(server.url)


def test_token_file_as_an_editor_saves_it(server, monkeypatch, tmp_path):
    monkeypatch.setenv("PAPERLESS_TOKEN", "stale")
    server.add_document("a", "text")
    (tmp_path / "token").write_text(server.token + "\r\n", encoding="utf-8-sig")
    assert listed(server.url, token_file=tmp_path / "token") == [1]


def test_the_token_is_in_no_message_and_no_log(server, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    server.before = always(Reply(400, f"Bad header: Token {server.token}"))
    with pytest.raises(HostError) as echoed:
        listed(server.url)
    monkeypatch.setenv("PAPERLESS_TOKEN", f"{server.token}\nsecond line")
    with pytest.raises(InputError) as malformed:
        listed(server.url)
    assert server.token not in f"{echoed.value} {malformed.value} {caplog.text}"


@pytest.mark.parametrize("release, versions", [("2.14.7", range(1, 8)), ("2.19.6", [9]), ("4.0.0", [10, 11])])
def test_unsupported_versions(server, release, versions):
    server.release, server.api_versions = release, versions
    with pytest.raises(HostError, match=r"not supported.*upgrade"):
        listed(server.url)


def test_release_2_20(server):
    server.release, server.api_versions = "2.20.15", range(1, 10)
    server.add_document("a", "text")
    assert listed(server.url) == [1]


@pytest.mark.parametrize("trashed", [[1], [1, 2, 3]])
def test_a_deletion_while_paging_hides_no_other_document(server, trashed):
    for _ in range(7):
        server.add_document("a", "text")
    server.max_page_size = 3

    def trash(request):
        if request.query.get("page") == "2" and not server.trashed:
            for id in trashed:
                server.trash(id)

    server.before = trash
    assert set(listed(server.url)) >= server.documents.keys()


def test_reads_are_retried_a_bounded_number_of_times(server):
    server.add_document("a", "text")
    faults = [Drop(), Reply(503)]

    def fail(request):
        if faults:
            raise faults.pop()

    server.before = fail
    assert listed(server.url) == [1]
    server.requests.clear()
    server.before = always(Reply(502))
    with pytest.raises(HostError, match="HTTP 502"):
        listed(server.url)
    assert len(server.requests) == 3


def test_writes_are_not_retried(server):
    server.before = always(Reply(502))
    with connect(server.url) as host, pytest.raises(HostError):
        host.write("tags", "1", ["1"], True)
    assert len(server.requests) == 1


def test_a_silent_server_times_out(server):
    release = threading.Event()
    server.before = lambda request: release.wait()
    with pytest.raises(HostError, match=r"sync.timeout"):
        listed(server.url, timeout=0.02)
    release.set()


def test_the_inbox_is_known_even_when_its_tag_is_hidden(server):
    inbox = server.add_category("tags", "inbox", is_inbox_tag=True)
    server.hidden_categories.add(("tags", inbox))
    server.add_document("new", "text", tags=[inbox])
    server.add_document("old", "text")
    with connect(server.url) as host:
        assert [entry.inbox for entry in host.entries()] == [True, False]


def test_new_tags_are_shared_and_not_matched_automatically(server):
    with connect(server.url) as host:
        created = server.categories["tags"][int(host.create_category("tags", "tax"))]
        assert (created["owner"], created["matching_algorithm"]) == (None, 0)
        with pytest.raises(HostRefusal, match="128"):
            host.create_category("tags", "x" * 129)


def test_a_read_only_document_is_known_beforehand_and_refused(server):
    tag = server.add_category("tags", "tax")
    server.read_only.add(server.add_document("a", "text"))
    with connect(server.url) as host:
        assert [entry.editable for entry in host.entries()] == [False]
        with pytest.raises(HostRefusal):
            host.write("tags", str(tag), ["1"], True)
