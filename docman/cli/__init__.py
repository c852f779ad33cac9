"""The `docman` command. Its modules load nothing heavy until a command runs."""

import io
import sys


def main() -> None:
    from docman.cli.app import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a title must not crash a console that lacks its script
    app(prog_name="docman")
