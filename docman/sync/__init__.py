"""Sync with a document manager, written once for every host."""
