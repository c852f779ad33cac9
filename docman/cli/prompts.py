"""Answers from a person at a terminal, or from a pipe with one answer a line."""

import sys

import typer

from docman.cli.output import safe

QUIT = "q"


def is_interactive() -> bool:
    return sys.stdin.isatty()


def read_key() -> str:
    """One key press, in lower case; from a pipe, the next line that is not empty. `QUIT` at the end of input."""
    sys.stdout.flush()
    if not is_interactive():
        answer = next((line.strip() for line in sys.stdin if line.strip()), QUIT)
        return answer.lower() if len(answer) == 1 else answer
    try:
        return typer.getchar().lower()
    except EOFError:
        return QUIT


def read_line(prompt: str) -> str:
    """A line of text; empty at the end of input."""
    sys.stdout.flush()
    if is_interactive():
        print(safe(prompt), end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def confirm(question: str) -> bool:
    """Anything but yes is no."""
    return read_line(f"{question} [y/N]").lower() in ("y", "yes")
