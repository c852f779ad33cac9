"""The base of the mixins that make up `Collection`."""

from docman.workspace import Workspace


class CollectionBase:
    """Holds the workspace. The mixins import their implementation when called, to keep start-up short."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
