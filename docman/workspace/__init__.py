"""An open collection, which every package above this one works on."""

from docman.workspace.workspace import Workspace

__all__ = ["Workspace"]
