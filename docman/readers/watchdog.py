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
    """Restart the timer: the process ends unless this or `rest` is called again within `seconds`."""
    if _enabled:
        faulthandler.dump_traceback_later(seconds, exit=True)


def rest() -> None:
    """Stop the timer until the next call of `allow`."""
    if _enabled:
        faulthandler.cancel_dump_traceback_later()
