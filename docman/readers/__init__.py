"""Files in: each reader turns one format into records, or says why it cannot.

A reader is a function from a `Source` to `Record`s, registered under the `docman.readers` entry point
with the file extension as its name. It raises `Unreadable` to give up on the file.
"""

from docman.readers.source import Item, Options, Record, Source, Unreadable

# Raise this when a change to the readers is worth reading every stored file again, at its next `add`.
VERSION = 1

__all__ = ["VERSION", "Item", "Options", "Record", "Source", "Unreadable"]
