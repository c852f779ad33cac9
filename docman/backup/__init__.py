"""Backing up, restoring and checking a collection."""
