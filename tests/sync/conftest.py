import pytest
from sync.office import Office, ScriptedModel


@pytest.fixture
def model(monkeypatch):
    model = ScriptedModel()
    for name in ("filings", "suggestions", "strangers", "why", "doubts", "questions", "offer"):
        monkeypatch.setattr(f"docman.sync.advice.{name}", getattr(model, name))
    return model


@pytest.fixture
def office(server, empty, model):
    return Office(server, empty, model)
