"""The `docman` command. Its modules load nothing heavy until a command runs."""

import gc
import io
import sys

from docman.garbage import rarely_collected


@rarely_collected()
def main() -> None:
    from docman.cli.app import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a title must not crash a console that lacks its script
    try:
        app(prog_name="docman")
    finally:
        gc.freeze()  # spares the collection at exit
