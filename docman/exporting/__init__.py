"""Giving results back, as a table or as folders."""
