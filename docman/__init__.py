"""Search, sort and review a collection of documents with few labels.

Start with `docman.open`. Everything loads on first use, so that importing docman is instant.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from docman.errors import *

if TYPE_CHECKING:
    from docman.collection import Collection as Collection
    from docman.collection import open as open
    from docman.collection.backup import restore as restore
    from docman.collection.sessions import Session as Session
    from docman.types import *
else:
    _HOMES = {
        "Collection": "collection",
        "open": "collection",
        "PolarClassifier": "polar.classifier",
        "restore": "collection.backup",
        "Session": "collection.sessions",
    }

    def __getattr__(name: str) -> object:
        if not name.startswith("_"):
            home = import_module(f"docman.{_HOMES.get(name, 'types')}")
            if not isinstance(value := getattr(home, name, home), ModuleType):
                globals()[name] = value
                return value
        raise AttributeError(f"module 'docman' has no attribute {name!r}")
