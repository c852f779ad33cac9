import pytest

import docman
from docman import config


def load(folder, text, encoding="utf-8"):
    (folder / "config.toml").write_text(text, encoding=encoding)
    return config.load(folder)


def test_a_collection_overrides_single_values(tmp_path):
    loaded = load(tmp_path, '[Session]\r\nRecall = 0.8\r\n[learner]\r\nmethod = "Textbook"', "utf-8-sig")
    assert (loaded.session.recall, loaded.learner.method) == (0.8, "textbook")
    assert loaded.session.confidence == config.load().session.confidence


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[filing]\nprecison = 0.9", "Did you mean filing.precision"),
        ("precision = 0.9", r"under \[filing\]"),
        ("[filing]\nprecision = 95", "between 0 and 1"),
        ('[filing]\nprecision = "0.9"', "between 0 and 1"),
        ("[add]\nworkers = true", "whole number"),
        ('[learner]\nmethod = "svm"', 'one of "default"'),
        ("[filing]\nprecision = 0,9", "line 2"),
    ],
)
def test_mistakes_are_explained(tmp_path, text, message):
    with pytest.raises(docman.ConfigError, match=message):
        load(tmp_path, text)


def test_an_unknown_language_is_explained(empty):
    load(empty.folder, '[text]\nlanguage = "germn"')
    with pytest.raises(docman.ConfigError, match='Did you mean "german"'):
        docman.open(empty.folder)
