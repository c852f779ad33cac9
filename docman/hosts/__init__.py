"""Other document managers. Each is found through the `docman.hosts` entry point group."""

from docman.hosts.discovery import open_host
from docman.hosts.protocol import (
    Author,
    FieldKind,
    Host,
    HostCategory,
    HostDocument,
    HostEdit,
    HostEntry,
    HostRefusal,
    HostSettings,
    HostWithDeletion,
    HostWithHistory,
    HostWithNotes,
)

__all__ = [
    "Author",
    "FieldKind",
    "Host",
    "HostCategory",
    "HostDocument",
    "HostEdit",
    "HostEntry",
    "HostRefusal",
    "HostSettings",
    "HostWithDeletion",
    "HostWithHistory",
    "HostWithNotes",
    "open_host",
]
