"""`docman connect` and `docman sync`, as typed."""

import json

import pytest
from hosts.paperless_server import Reply

import docman
from docman.errors import HostError


def test_connect_preview_write_and_undo(run, server, model, tmp_path, monkeypatch):
    monkeypatch.delenv("PAPERLESS_TOKEN")
    (tmp_path / "token").write_text(server.token)
    server.add_document("Scan", "text")
    assert "Connected" in run("connect", "paperless", server.url, "--token-file", "token").stdout
    assert "1 added" in run("sync").stdout
    run("label", "invoice", "1")
    preview = run("sync")
    assert "Would write 1 change" in preview.stdout and "+ invoice" in preview.stdout
    assert "--write-back" in preview.stderr and server.writes == []
    written = json.loads(run("sync", "--write-back", "--json").stdout)
    assert (written["written"], written["changes"][0]["category"]) == (True, "invoice")
    assert server.names(1, "document_type") == {"invoice"}
    assert "- invoice" in run("sync", "--undo").stdout
    stored = [path.read_bytes() for path in (tmp_path / ".docman").rglob("*") if path.is_file()]
    assert stored and not any(server.token.encode() in content for content in stored)


def test_sync_without_a_connection_says_how_to_make_one(run, empty):
    assert "docman connect" in run("sync", status=1).stderr


@pytest.mark.parametrize("options", [("--undo", "--watch"), ("--dry-run", "--write-back")])
def test_options_that_contradict(run, office, options):
    run("sync", *options, status=2)


def test_watch_outlasts_an_outage_and_backs_off(office, monkeypatch):
    def down(request):
        raise Reply(503)

    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    rounds = office.collection.watch()
    assert next(rounds).idle
    office.server.before = down
    assert all(isinstance(next(rounds), HostError) for _ in range(5))
    office.server.before = lambda request: None
    office.server.add_document("New", "text")
    assert (next(rounds).added, next(rounds).idle) == (1, True)
    assert list(filter(None, pauses)) == [60, 120, 240, 480, 900, 900, 60]


def test_a_second_sync_waits_its_turn(office, tmp_path):
    refusals = []

    def sync_again(request):
        with docman.open(tmp_path / ".docman") as other, pytest.raises(HostError) as refusal:
            other.sync()
        refusals.append(str(refusal.value))

    (tmp_path / ".docman" / "config.toml").write_text("[sync]\ntimeout = 0.01\n")
    office.server.before = lambda request: refusals or sync_again(request)
    office.sync()
    assert "Another sync" in refusals[0]
