"""Putting users' text safely into terminal output, files and suggested commands."""

import re
import shlex

# Control codes, line separators and direction overrides, which could drive or disguise a terminal.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def command(name: str, group: str | None, *arguments: str) -> str:
    """A command to suggest, as it must be typed to work in this group."""
    from docman.types import DEFAULT_GROUP, TAGS  # `docman --help` loads this module, but needs no types

    words = ["docman", *name.split(), *arguments]
    if group == TAGS:
        words.append("--tag")
    elif group is not None and group != DEFAULT_GROUP:
        words += ["--group", group]
    return shlex.join(words)
