"""Take single keys, or piped answers, and act on them."""

from collections.abc import Callable, Mapping

from docman.cli.terminal.output import console, remark, safe
from docman.cli.terminal.prompts import QUIT, is_interactive, read_key
from docman.errors import DocmanError, InputError

_SPELLED_OUT = {
    "yes": "y",
    "no": "n",
    "none": "n",
    "skip": "s",
    "undo": "u",
    "redo": "r",
    "quit": QUIT,
    "accept": "a",
}


class Quit(Exception):
    """The user is done for now."""


def act(prompt: str, actions: Mapping[str, Callable[[], object]]) -> str:
    """Take keys until the action of one succeeds, and return that key.

    A mistake in piped answers ends the run: the answers after it would fall on the wrong documents.
    """
    while True:
        if is_interactive():
            console().print(safe(prompt), style="dim")
        while (answer := read_key()).startswith("\x1b") and is_interactive():
            pass  # an arrow key or the mouse wheel
        key = answer if answer in actions else _SPELLED_OUT.get(answer.lower(), answer)
        if key == QUIT:
            raise Quit
        try:
            if key not in actions:
                raise InputError(f"{answer!r:.40} is no answer here. The keys are: {prompt}")
            actions[key]()
        except DocmanError as error:
            if not is_interactive():
                raise
            remark(str(error))
        else:
            return key
