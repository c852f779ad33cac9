"""Keep the vocabulary's stems in the language that is configured, or else detected."""

import difflib

from docman.errors import ConfigError
from docman.store import Connection, blocks, revisions, vocabulary
from docman.text import GAP
from docman.text.languages import all_function_words, detect_language, known_languages
from docman.workspace import Workspace

AUTOMATIC = "auto"
_SAMPLED_BLOCKS = 64


def apply_configured(workspace: Workspace) -> None:
    """Switch to the language that config.toml names, if it names one."""
    language = workspace.config.text.language.lower()
    if language == AUTOMATIC:
        return
    if language not in known_languages():
        close = difflib.get_close_matches(language, known_languages(), 1)
        choices = ", ".join([AUTOMATIC, *known_languages()])
        hint = f'Did you mean "{close[0]}"?' if close else f"Choose from {choices}."
        raise ConfigError(f"{workspace.folder / 'config.toml'}: there is no stemmer for {language!r}. {hint}")
    with workspace.database.read() as db:
        if revisions.latest(db).language == language:
            return
    with workspace.database.write() as db:
        _switch(db, language)


def detect(workspace: Workspace, db: Connection) -> None:
    """After documents were written, switch to the language that most of them are in."""
    if workspace.config.text.language.lower() != AUTOMATIC:
        return
    revision = revisions.latest(db)
    language = detect_language(_function_word_counts(db, revision), revision.language)
    if language != revision.language:
        _switch(db, language)


def _function_word_counts(db: Connection, revision: revisions.Revision) -> dict[str, int]:
    """How often the function words of every known language occur in an evenly spaced sample of blocks."""
    words = list(all_function_words())
    ids = vocabulary.ids_of(db, words)
    first_slots = blocks.layout(db, revision).slots[:-1]
    step = 1 + len(first_slots) // _SAMPLED_BLOCKS
    counts = blocks.word_counts(db, first_slots[::step].tolist(), int(ids.max()) + 1)
    counts[GAP] = 0  # the id of every word that the collection lacks
    return dict(zip(words, counts[ids].tolist(), strict=True))


def _switch(db: Connection, language: str) -> None:
    vocabulary.restem(db, language)
    revisions.advance(db, language=language)
