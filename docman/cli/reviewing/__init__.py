"""The review queue at the terminal."""
