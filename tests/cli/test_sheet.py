"""The sheet of checks at the terminal."""

import pytest

from docman import Check, Passage
from docman.cli.reviewing.sheet import _description


@pytest.mark.parametrize(
    ("title", "snippet", "shown"),
    [
        ("City Water", "City Water Invoice 1324", "City Water — Invoice 1324"),
        ("Roof", "Roofers come on Monday", "Roof — Roofers come on Monday"),
        ("", "Invoice 1324", "Invoice 1324"),
    ],
)
def test_a_row_shows_the_title_once(title, snippet, shown):
    check = Check(id="17", title=title, score=1.0, cut=lambda: Passage(snippet, ()), guess="invoices")
    assert _description(check) == shown
