"""Other document managers. Each is found through the `docman.hosts` entry point group."""

from docman.hosts.discovery import open_host
from docman.hosts.protocol import (
    FieldKind,
    Host,
    HostCategory,
    HostDocument,
    HostEntry,
    HostRefusal,
    HostSettings,
)

__all__ = [
    "FieldKind",
    "Host",
    "HostCategory",
    "HostDocument",
    "HostEntry",
    "HostRefusal",
    "HostSettings",
    "open_host",
]
