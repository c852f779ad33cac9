"""The `docman` command. Its modules load nothing heavy until a command runs."""

import atexit
import gc
import glob
import io
import os
import sys


def main() -> None:
    # Loading the libraries makes many objects and no garbage. Searching them for cycles, on the way and again
    # at exit, would take a quarter of a short command's time.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)

    from docman.cli.app import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a title must not crash a console that lacks its script
    # Given the arguments, typer does not expand them on Windows, where it would turn a query into file names.
    app(_expanded(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:], prog_name="docman")


def _expanded(arguments: list[str]) -> list[str]:
    """What Windows' shells leave to the program: `~`, and wildcards in the files given to `add`."""
    at_home = [os.path.expanduser(one) if one.startswith("~") else one for one in arguments]  # noqa: PTH111
    command = 2 if at_home[:1] in (["-C"], ["--collection"]) else 0
    if at_home[command : command + 1] and at_home[command].startswith("-"):  # as in --collection=FOLDER
        command += 1
    if at_home[command : command + 1] != ["add"]:
        return at_home
    # Brackets are common in file names, and no wildcard on Windows.
    matches = [sorted(glob.glob(one.replace("[", "[[]"), recursive=True)) for one in at_home]  # noqa: PTH207
    return [name for one, found in zip(at_home, matches, strict=True) for name in found or [one]]
