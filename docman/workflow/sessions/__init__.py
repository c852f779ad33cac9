"""Isolation sessions: pull one category out of everything else, one answer at a time."""
