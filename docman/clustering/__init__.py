"""Clustering and neighbour search: arrays in, arrays out."""
