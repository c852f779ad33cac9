import os
import subprocess
import sys
from urllib.parse import urlsplit

from docman.web import server


def test_serve_prints_a_link_that_works_and_listens_on_loopback(connect, tmp_path):
    command = [sys.executable, "-m", "docman", "serve", "--port", "0"]
    environment = {**os.environ, "DOCMAN_TOKEN": "a+b/c&d="}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = process.stdout.readline().strip()
            assert urlsplit(link).hostname == "127.0.0.1"
            site = f"http://{urlsplit(link).netloc}"
            assert "Drop files" in connect(site, None).get(link, follow_redirects=True).text
            added = connect(site, "a+b/c&d=").post("/api/documents", json={"documents": [{"text": "one"}]})
            assert added.json()["added"] == 1
        finally:
            process.terminate()
    assert (tmp_path / ".docman/docman.db").exists()


def test_a_taken_port_is_explained_unless_any_will_do(empty, run):
    with server.listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        assert "another program listens there" in run("serve", "--port", port, status=1).stderr
        with server.listen("127.0.0.1", port, or_any_port=True) as other:
            assert other.getsockname()[1] != port
