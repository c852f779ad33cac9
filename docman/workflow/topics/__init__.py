"""Discover topics, and use them to widen a search."""
