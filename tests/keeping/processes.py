"""Run a function in another process, under conditions that would outlast a test in this one."""

import ctypes
import multiprocessing
import os
import pkgutil
import re
import sys
import traceback
from itertools import filterfalse
from pathlib import Path

import docman

# A server that has imported everything starts processes in milliseconds. Elsewhere they are just slower.
_has_server = "forkserver" in multiprocessing.get_all_start_methods()
context = multiprocessing.get_context("forkserver" if _has_server else "spawn")
if _has_server:
    _UNNEEDED = re.compile(r"topic|expansion|report")  # most of these would load scikit-learn
    _workflows = (
        module.name
        for package in ("workflow", "importing", "labels", "sync", "backup")
        for module in pkgutil.walk_packages([f"{docman.__path__[0]}/{package}"], f"docman.{package}.")
    )
    _modules = ["alembic.command", "docman.cli.app", "docman.collection", "docman.hosts.paperless", "pytest"]
    context.set_forkserver_preload([*_modules, *filterfalse(_UNNEEDED.search, _workflows)])

PATIENCE = 600  # seconds; only a deadlock takes this long


class Child:
    """Calls `function(*arguments)` elsewhere. With `reports`, it first gets a function that sends a value here."""

    def __init__(self, function, *arguments, reports=False):
        self._pipe, theirs = context.Pipe(duplex=False)
        surroundings = Path.cwd(), dict(os.environ)
        self.process = context.Process(
            target=_serve, args=(theirs, *surroundings, function, arguments, reports)
        )
        self.process.start()
        theirs.close()

    def messages(self):
        """All that it sent until it ended or was killed, as (kind, value)."""
        received = []
        try:
            while self._pipe.poll(PATIENCE):
                received.append(self._pipe.recv())
        except (EOFError, OSError):
            pass
        finally:
            self.process.kill()
            self.process.join()
            self._pipe.close()
        failures = [value for kind, value in received if kind == "failure"]
        assert not failures, failures[0]
        return received

    def result(self):
        return dict(self.messages())["result"]


def _serve(pipe, folder, environment, function, arguments, reports):
    os.chdir(folder)
    os.environ.update(environment)
    report = [lambda value: pipe.send(("report", value))] if reports else []
    try:
        pipe.send(("result", function(*report, *arguments)))
    except Exception:
        pipe.send(("failure", traceback.format_exc()))


CAN_HEED_PERMISSIONS = os.name == "posix" and (os.geteuid() != 0 or sys.platform == "linux")


def heed_permissions():
    """Give up the capabilities that let root ignore a file's permissions."""
    if os.geteuid() == 0:
        header, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, none) == 0


def limit_file_size(size):
    """No file can be written past this size, as on a disk that fills up."""
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
