"""Other packages' readers, parsers that crash or hang, and Dask."""

import socket
import subprocess
import sys
import threading
import time

import files
import pytest

import docman
from docman.importing import executors, extraction
from docman.readers import formats

PLUGIN = """
import os, pathlib, re, time
from docman.readers import Record

def read(source):
    text = source.read().decode()
    print("noise")
    if text == "crash":
        os._exit(11)
    if text == "hang":
        re.match("(a+)+b", "a" * 99)
    if text.startswith("wait ") and not (marker := pathlib.Path(text[5:])).exists():
        marker.with_suffix(".new").write_text(str(os.getppid()))
        marker.with_suffix(".new").rename(marker)
        while os.getppid() == int(marker.read_text()):
            time.sleep(0.05)
    yield Record(title="Note", text=text[::-1])
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A folder for input, with a package installed that reads .note files."""
    package = tmp_path / "site" / "notes-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: notes\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[docman.readers]\nnote = note_reader:read\n")
    (package.parent / "note_reader.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(package.parent)
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    formats._registered.cache_clear()
    (tmp_path / "in").mkdir()
    yield tmp_path / "in"
    formats._registered.cache_clear()


def everything(collection):
    return [collection.document(hit.id) for hit in collection.search("id:*", limit=None)]


def test_a_parser_that_crashes_or_hangs_stops_nothing_else(empty, folder):
    for name, text in {"a": "ssom", "b": "crash", "c": "hang", "d": "seeb"}.items():
        (folder / f"{name}.note").write_text(text)
    (empty.folder / "config.toml").write_text("[add]\ntimeout_seconds = 2\n")
    with docman.open(empty.folder) as collection:
        imported = collection.add_files(folder)
        assert [document.text for document in everything(collection)] == ["moss", "bees"]
    assert [(one.file[-6:], one.detail[:24]) for one in imported.skipped] == [
        ("b.note", "it crashed its parser"),
        ("c.note", "its parser made no progr"),
    ]


def test_a_script_needs_no_main_guard(empty, folder, tmp_path):
    (folder / "a.docx").write_bytes(files.docx("Moss"))
    (tmp_path / "pickle.py").write_text("raise SystemExit('the working folder is no place for modules')")
    (folder / ".script.py").write_text("import docman\nprint(docman.open('.docman').add_files('in').added)")
    assert subprocess.check_output([sys.executable, folder / ".script.py"], text=True).strip() == "1"


def test_a_cluster_gives_the_same_collection_although_a_worker_dies(empty, folder, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    marker = tmp_path / "busy"
    (folder / "a.docx").write_bytes(files.docx("Moss"))
    (folder / "b.note").write_text(f"wait {marker}")
    (folder / "c.csv").write_text("id,text\n1,Bees\n2,Frost\n3,a,b\n")
    (folder / "d.zip").write_bytes(files.archive({"a.pdf": files.pdf("Lanterns"), "b.note": "crash"}))
    monkeypatch.setattr(extraction, "_JOB_BYTES", 1)

    def kill_the_busy_worker():
        while not marker.exists() and not finished.is_set():
            time.sleep(0.02)
        for worker in workers:
            if marker.exists() and worker.pid == int(marker.read_text()):
                worker.kill()
                worker.wait()

    finished = threading.Event()
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        threading.Thread(target=kill_the_busy_worker).start()
        try:
            remote = empty.add_files(folder, scheduler=cluster.scheduler_address)
            assert sum(worker.poll() is not None for worker in workers) == 1
        finally:
            finished.set()
            for worker in workers:
                worker.kill()
                worker.wait()
    with docman.open(tmp_path / "local", create=True) as local:
        assert local.add_files(folder) == remote
        assert everything(local) == everything(empty)
    assert (remote.added, len(remote.skipped)) == (5, 2)


def test_a_scheduler_that_does_not_answer(empty, folder, monkeypatch):
    pytest.importorskip("distributed")
    (folder / "a.txt").write_text("Moss")
    monkeypatch.setattr(executors, "_CONNECT_SECONDS", 0.2)
    with pytest.raises(docman.InputError, match="tcp://HOST:PORT"):
        empty.add_files(folder, scheduler="no address")
    with socket.socket() as unused, pytest.raises(docman.InputError, match="No Dask scheduler answers"):
        unused.bind(("127.0.0.1", 0))
        empty.add_files(folder, scheduler=f"127.0.0.1:{unused.getsockname()[1]}")
    assert empty.add_files(folder).added == 1
