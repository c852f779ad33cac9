import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hosts.paperless_server import PaperlessServer

AS_JSON = {"content-type": "application/json"}


@pytest.fixture
def paperless(empty, monkeypatch):
    with PaperlessServer() as paperless:
        monkeypatch.setenv("PAPERLESS_TOKEN", paperless.token)
        monkeypatch.setattr("docman.hosts.paperless.client.FIRST_PAUSE", 0)
        paperless.add_document("First", "rent for May")
        empty.connect("paperless", paperless.url)
        empty.sync()
        yield paperless


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_each_body_that_paperless_sends_fetches_just_its_document(paperless, empty, serve, connect):
    client = connect(serve(empty))
    client.headers["host"] = "host.docker.internal:8765"
    paperless.add_document("Unannounced", "a letter")
    for count, request in enumerate(
        [
            lambda id: {"json": {"id": str(id), "title": "new"}},
            lambda id: {"data": {"id": id}},
            lambda id: {"content": json.dumps(f'{{"id": {id} }}'), "headers": AS_JSON},
        ],
        start=2,
    ):
        id = paperless.add_document("New", f"invoice number {count}")
        response = client.post("/api/webhook", **request(id))
        assert (response.status_code, response.json()) == (202, {"id": str(id)})
        wait_until(lambda count=count: empty.count() == count)
    assert not empty.search("letter")
    assert client.post("/api/webhook").json() == {"id": None}
    wait_until(lambda: empty.search("letter"))


def test_a_failed_sync_is_reported_and_the_next_call_works(
    paperless, empty, serve, connect, monkeypatch, caplog
):
    client, id = connect(serve(empty)), paperless.add_document("New", "an invoice")
    monkeypatch.setenv("PAPERLESS_TOKEN", "outdated")
    client.post("/api/webhook", json={"id": id})
    wait_until(lambda: "sync failed" in caplog.text)
    monkeypatch.setenv("PAPERLESS_TOKEN", paperless.token)
    client.post("/api/webhook", json={"id": id})
    wait_until(lambda: empty.count() == 2)


def test_without_a_host_the_webhook_says_how_to_connect_one(client):
    response = client.post("/api/webhook", json={"id": 1})
    assert response.status_code == 404
    assert "docman connect" in response.json()["message"]


def test_the_containers_command_syncs_regularly_takes_webhooks_and_logs_no_token(paperless, empty, connect):
    dockerfile = (Path(__file__).parents[2] / "Dockerfile").read_text(encoding="utf-8")
    arguments = [*json.loads(dockerfile.rpartition("CMD")[2]), "--host", "127.0.0.1", "--port", "0"]
    (empty.folder / "config.toml").write_text("[sync]\ninterval = 0.05\n")
    with subprocess.Popen(
        [sys.executable, "-m", "docman", *arguments],
        env={**os.environ, "DOCMAN_TOKEN": "hunter2", "DOCMAN_COLLECTION": str(empty.folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            link = next(line for line in process.stdout if line.startswith("http"))
            for count in (2, 3):
                paperless.add_document("Unannounced", f"letter {count}")
                wait_until(lambda count=count: empty.count() == count)
            assert connect(link.partition("/?")[0], "hunter2").post("/api/webhook").status_code == 202
        finally:
            process.terminate()
        log = link + process.stdout.read()
    assert "hunter2" not in log and paperless.token not in log
