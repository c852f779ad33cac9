"""Listening on a port."""

import errno
import gc
import socket

import uvicorn
from starlette.types import ASGIApp
from threadpoolctl import threadpool_limits

from docman.errors import InputError

_SECONDS_TO_FINISH = 10


def listen(host: str, port: int, or_any_port: bool = False) -> socket.socket:
    """Bind before the server starts, so that the link that is printed works at once."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # a name that cannot be encoded is a TypeError
        taken = getattr(error, "errno", None) == errno.EADDRINUSE
        if taken and or_any_port:
            return listen(host, 0)
        cause = "another program listens there" if taken else getattr(error, "strerror", error)
        raise InputError(
            f"Cannot listen on {host} port {port}: {cause}. Choose another --host or --port."
        ) from None
    # Without this, a response's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until interrupted."""
    # A full garbage collection would walk all that the libraries have loaded, and hold up an answer for 0.1 s.
    gc.freeze()
    # The matrices are small, and threads that wait for the core that the browser is using take several times as long.
    with threadpool_limits(1, user_api="blas"):
        server_for(app).run([listener])


def server_for(app: ASGIApp) -> uvicorn.Server:
    """It keeps no access log, which would hold the token and people's queries."""
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            ws="none",
            timeout_keep_alive=120,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
    )
