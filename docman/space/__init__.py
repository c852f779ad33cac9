"""Weighted vectors, the topic space and the neighbour graph, and their cache."""
