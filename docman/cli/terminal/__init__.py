"""Printing to a terminal or a pipe, and reading keys and lines from one."""
