"""What differs on Windows, simulated."""

import os
import sys
from types import SimpleNamespace

import pytest
import typer.core

import docman
from docman import cli
from docman.cli.terminal import keys, prompts


@pytest.fixture
def run_on_windows(monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))

    def run(*arguments):
        argv = ["docman", "-C", "archive", *arguments]
        monkeypatch.setattr(sys, "argv", argv)
        monkeypatch.setattr(
            cli, "sys", SimpleNamespace(platform="win32", argv=argv, stdout=None, stderr=None)
        )
        with pytest.raises(SystemExit) as ended:
            cli.main()
        assert not ended.value.code
        return capsys.readouterr().out

    return run


def test_wildcards_name_files_for_add_and_words_for_search(run_on_windows, tmp_path):
    (tmp_path / "form [1].txt").write_text("Tax return")
    (tmp_path / "letter.txt").write_text("A formal complaint")
    (tmp_path / "notes.md").write_text("Not wanted")
    run_on_windows("add", "*.txt")
    with docman.open(tmp_path / "archive") as collection:
        assert collection.count() == 2
    assert "A formal complaint" in run_on_windows("search", "form*")


@pytest.mark.parametrize(
    "special", ["\xe0S", "\xe0G", "\xe0Q", "\x00S"], ids=["Delete", "Home", "PgDn", "Del"]
)
def test_a_special_key_is_no_answer(monkeypatch, special):
    terminal = SimpleNamespace(isatty=lambda: True)
    monkeypatch.setattr(prompts, "sys", SimpleNamespace(platform="win32", stdin=terminal, stdout=sys.stdout))
    monkeypatch.setattr(typer, "getchar", iter([special, "y"]).__next__)
    assert keys.act("", dict.fromkeys("sgy", lambda: None)) == "y"
