"""An isolation session at the terminal."""
