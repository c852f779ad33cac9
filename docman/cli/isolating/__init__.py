"""An isolation session at the terminal."""

from docman.cli.isolating.dialogue import Dialogue

__all__ = ["Dialogue"]
