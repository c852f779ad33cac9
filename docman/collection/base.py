"""What every part of the `Collection` facade stands on."""

from docman.workspace import Workspace


class Part:
    """One family of `Collection` methods. They import their implementation when called, to keep start-up short."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
