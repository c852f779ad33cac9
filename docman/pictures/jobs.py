"""What passes between docman and the process that draws pages."""

from typing import NamedTuple


class Job(NamedTuple):
    path: str
    is_pdf: bool
    number: int  # of the page, from 1. With 0, the pages are only counted
    width: int  # in pixels, at most
    seconds: float  # after which the process ends itself


class Drawn(NamedTuple):
    pages: int
    jpeg: bytes  # empty if there is no such page
