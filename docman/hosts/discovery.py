"""Find an installed host and its token."""

import os
import re
from pathlib import Path

from docman.errors import InputError, NotFoundError
from docman.hosts.protocol import Host, HostSettings


def open_host(kind: str, address: str, token_file: Path | None, *, timeout: float, retries: int) -> Host:
    """Construct the host that is registered under the name `kind`."""
    from importlib.metadata import entry_points

    installed = entry_points(group="docman.hosts")
    if kind not in installed.names:
        raise NotFoundError(
            f"No host named {kind!r} is installed. Install the package that provides it, "
            f"or use one of: {', '.join(sorted(installed.names))}."
        )
    settings = HostSettings(address, _read_token(kind, token_file), timeout, retries)
    host: Host = installed[kind].load()(settings)
    return host


def _read_token(kind: str, token_file: Path | None) -> str | None:
    if token_file is None:
        origin = re.sub(r"\W", "_", kind).upper() + "_TOKEN"
        token = os.environ.get(origin, "")
    else:
        origin = str(token_file)
        try:
            token = token_file.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise InputError(
                f"Cannot read the token file {origin}: {error.strerror}. "
                "Name the right one with `docman connect --token-file`."
            ) from None
    token = token.strip()
    # Checked here because an HTTP library would quote a malformed header, token and all.
    if not re.fullmatch(r"[!-~]*", token):
        raise InputError(f"{origin} holds more than a token. Leave only the token in it, without spaces.")
    return token or None
