"""Answers from a person at a terminal, or from a pipe with one answer a line."""

import re
import sys
from collections import deque

import typer

from docman.cli.terminal.output import safe

QUIT = "q"

_KEY = re.compile(r"\x1b[\[O][0-9;]*.|.", re.DOTALL)  # an arrow key is one key
_typed_ahead: deque[str] = deque()  # keys that came together with the one before


def is_interactive() -> bool:
    return sys.stdin.isatty()


def read_key() -> str:
    """One key press, in lower case; from a pipe, the next line that is not empty. `QUIT` at the end of input."""
    sys.stdout.flush()
    if not is_interactive():
        answer = next((line.strip() for line in sys.stdin if line.strip()), QUIT)
        return answer.lower() if len(answer) == 1 else answer
    try:
        if not _typed_ahead:
            _typed_ahead.extend(_keys(typer.getchar()) or QUIT)
    except EOFError:
        return QUIT
    return _typed_ahead.popleft().lower()


def _keys(typed: str) -> list[str]:
    # Windows sends a special key as a prefix and a letter: Delete is "àS". It becomes an escape sequence too.
    if sys.platform == "win32" and len(typed) == 2 and typed[0] in "\x00\xe0":
        return [f"\x1b[{ord(typed[1])}~"]
    return _KEY.findall(typed)


def read_line(prompt: str) -> str:
    """A line of text; empty at the end of input."""
    sys.stdout.flush()
    if is_interactive():
        print(safe(prompt), end=" ", file=sys.stderr, flush=True)
    line = ""
    while _typed_ahead and not line.endswith(("\r", "\n")):
        line += _typed_ahead.popleft()
    if line:
        print(safe(line.strip()), end="", file=sys.stderr, flush=True)
    return (line if line.endswith(("\r", "\n")) else line + sys.stdin.readline()).strip()


def confirm(question: str) -> bool:
    """Anything but yes is no."""
    return read_line(f"{question} [y/N]").lower() in ("y", "yes")
