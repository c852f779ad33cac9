import pytest
from hosts.archives import NotesArchive, PaperlessArchive, install_notes_host
from hosts.office import Office, ScriptedModel
from hosts.paperless_server import PaperlessServer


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


@pytest.fixture
def model(monkeypatch):
    model = ScriptedModel()
    for name in ("filings", "doubts", "questions", "offer"):
        monkeypatch.setattr(f"docman.workflow.sync.advice.{name}", getattr(model, name))
    return model


@pytest.fixture
def office(server, empty, model):
    return Office(server, empty, model)
