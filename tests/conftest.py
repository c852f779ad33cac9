import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # tests run in parallel, on matrices too small to share

import shutil

import pytest
from hosts.archives import NotesArchive, PaperlessArchive, install_notes_host
from hosts.paperless_server import PaperlessServer
from samples import make_documents
from typer.testing import CliRunner

import docman
from docman.cli.app import app


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    """No test finds a real collection, or the settings of whoever runs it."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("DOCMAN_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def _templates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("templates")
    docman.open(folder / "empty", create=True).close()
    with docman.open(folder / "filled", create=True) as collection:
        collection.add(make_documents())
    return folder


@pytest.fixture
def empty(_templates, tmp_path):
    """An open collection without documents, which `run` finds too."""
    with docman.open(shutil.copytree(_templates / "empty", tmp_path / ".docman")) as collection:
        yield collection


@pytest.fixture
def collection(_templates, tmp_path):
    """An open collection of `samples.make_documents()` without labels, which `run` finds too."""
    with docman.open(shutil.copytree(_templates / "filled", tmp_path / ".docman")) as collection:
        yield collection


@pytest.fixture
def run():
    """Run a command in this process and check its exit status. The result has stdout and stderr."""

    def run(*arguments, input=None, status=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def server(monkeypatch):
    with PaperlessServer() as server:
        monkeypatch.setenv("PAPERLESS_TOKEN", server.token)
        monkeypatch.setattr("docman.hosts.paperless.client.FIRST_PAUSE", 0)
        yield server


@pytest.fixture(scope="session")
def notes_site(tmp_path_factory):
    return install_notes_host(tmp_path_factory.mktemp("notes"))


@pytest.fixture(params=["paperless", "notes"])
def archive(request, tmp_path, monkeypatch):
    if request.param == "paperless":
        yield PaperlessArchive(request.getfixturevalue("server"))
    else:
        monkeypatch.syspath_prepend(request.getfixturevalue("notes_site"))
        notes = NotesArchive(tmp_path / "notes.db")
        yield notes
        notes.db.close()
