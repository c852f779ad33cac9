"""Weighted vectors, the topic space and the neighbour graph, and their cache."""

from docman.space.space import Space

__all__ = ["Space"]
