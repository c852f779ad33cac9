"""Files in: each reader turns one format into records, or says why it cannot.

A reader is a function from a `Source` to `Record`s, registered under the `docman.readers` entry point
with the file extension as its name. It raises `Unreadable` to give up on the file.
"""

from docman.readers.source import Item, Options, Record, Source, Unreadable

__all__ = ["Item", "Options", "Record", "Source", "Unreadable"]
