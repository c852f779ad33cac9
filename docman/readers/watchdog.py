"""Ends a worker process whose parser hangs.

faulthandler's timer needs no interpreter lock, so it also fires while native code is stuck.
"""

import faulthandler

EXIT_STATUS = 1
_enabled = False


def enable() -> None:
    """Let the watchdog end this process. Only a worker calls this."""
    global _enabled
    _enabled = True


def allow(seconds: float) -> None:
    """Note that work goes on, and allow it this much longer."""
    if _enabled:
        faulthandler.dump_traceback_later(seconds, exit=True)


def rest() -> None:
    if _enabled:
        faulthandler.cancel_dump_traceback_later()
