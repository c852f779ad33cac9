"""Polar Orthogonalization and the learners built on it. Arrays in, arrays out."""
