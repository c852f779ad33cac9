"""A sheet of checks at the terminal: look down the guesses, and name the wrong ones."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from docman import Check, Collection, InputError, is_group_of_tags
from docman.cli.terminal.output import one_line, print_table, remark, say
from docman.cli.terminal.prompts import is_interactive, read_line
from docman.display import counted

_PROMPT = 'Which are wrong? Give their numbers, or "none". 7? skips one that you cannot tell'
_SHOWN_CHARACTERS = 60


class Marks(NamedTuple):
    wrong: list[Check]
    unsure: list[Check]


def ask(checks: Sequence[Check], *, may_waive: bool = False) -> Marks | None:
    """Show a sheet and take its marks. None if the person may do without the check, and does."""
    rows = [(number, one.guess, one.id, _description(one)) for number, one in enumerate(checks, 1)]
    print_table(["#", "Guess", "Id", "Document"], rows)
    say()
    prompt = f"{_PROMPT}, {'y accepts unchecked, ' if may_waive else ''}q leaves:"
    while True:
        typed = read_line(prompt).lower()
        if may_waive and typed in ("y", "yes"):
            return None
        if typed in ("", "q", "quit", "n", "no"):  # a bare Enter or a no must not confirm a whole sheet
            raise InputError("Nothing was stored. The same checks will be waiting.")
        try:
            return _marks(typed, checks)
        except InputError as error:
            if not is_interactive():
                raise
            remark(str(error))


def store(collection: Collection, checks: Sequence[Check], marks: Marks, group: str | None) -> None:
    wrong, unsure = marks
    given: dict[str, str | None] = {one.id: one.guess for one in checks if one not in [*wrong, *unsure]}
    rejected = {one.id: one.guess for one in wrong}
    if is_interactive() and not is_group_of_tags(group, collection.groups()):
        given |= _corrections(collection, wrong, group)
    collection.answer_checks(given, rejected, group=group)
    collection.skip([one.id for one in unsure], group=group)
    say(f"{counted(len(checks) - len(unsure), 'answer')} stored: {len(wrong):,} wrong.")


def _description(check: Check) -> str:
    # A title is often the text's first line, and the row has no room to show it twice.
    rest = check.snippet.removeprefix(f"{check.title} ")
    text = one_line(f"{check.title} — {rest}" if check.title else check.snippet)
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[: _SHOWN_CHARACTERS - 1]}…"


def _marks(typed: str, checks: Sequence[Check]) -> Marks:
    marks = [] if typed in ("none", "0") else re.findall(r"[^\s,;]+", typed) or [typed]
    by_number = {str(number): check for number, check in enumerate(checks, 1)}
    for mark in marks:
        if mark.removesuffix("?") not in by_number:
            raise InputError(
                f'{mark!r:.40} is not a number from 1 to {len(checks)}, nor "none". Nothing was stored.'
            )
    unsure = [check for number, check in by_number.items() if f"{number}?" in marks]
    return Marks(
        [check for number, check in by_number.items() if number in marks and check not in unsure], unsure
    )


def _corrections(collection: Collection, wrong: Sequence[Check], group: str | None) -> dict[str, str]:
    names = {category.name.casefold(): category.name for category in collection.categories(group=group)}
    corrections = {}
    for check in wrong:
        while typed := read_line(
            one_line(f"What is {check.id} instead? A category, or Enter to leave that open:")
        ):
            if names.get(typed.casefold(), check.guess) != check.guess:
                corrections[check.id] = names[typed.casefold()]
                break
            remark(one_line(f"The others are: {', '.join(sorted(set(names.values()) - {check.guess}))}."))
    return corrections
