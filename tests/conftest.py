import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # tests run in parallel, on matrices too small to share

import gc
import shutil
from functools import cache

import pytest
import sqlalchemy
import typer.main
from hosts.archives import NotesArchive, PaperlessArchive, install_notes_host
from hosts.paperless_server import PaperlessServer
from hypothesis import HealthCheck, settings
from samples import make_documents, with_cache
from typer.testing import CliRunner

import docman
from docman.cli.app import app

# The same examples in every run, however slow the machine.
settings.register_profile(
    "repeatable", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("repeatable")


def pytest_collection_finish():
    """Spare the garbage collector the modules that are loaded. Going over them took a tenth of the time."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _compile_once():
    """A real process compiles each SQL statement, and builds the command line, once. So does a run of tests."""
    statements, dialects = {}, []

    def create_engine(*arguments, **options):
        engine = sqlalchemy.create_engine(*arguments, **options)
        engine.update_execution_options(compiled_cache=statements)
        if not dialects:
            dialects.append(engine.dialect)
        engine.dialect = dialects[0]  # it is part of a compiled statement's key
        return engine

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("docman.store.database.create_engine", create_engine)
        patch.setattr("typer.testing._get_command", cache(typer.main.get_command))
        yield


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
def filled_template(_templates):
    """What `collection` is a copy of. Folders whose tests are not about the cache put `cached_template` here."""
    return _templates / "filled"


@pytest.fixture(scope="session")
def cached_template(_templates):
    return with_cache(shutil.copytree(_templates / "filled", _templates / "cached"))


@pytest.fixture
def collection(filled_template, tmp_path):
    """An open collection of `samples.make_documents()` without labels, which `run` finds too."""
    with docman.open(shutil.copytree(filled_template, tmp_path / ".docman")) as collection:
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
