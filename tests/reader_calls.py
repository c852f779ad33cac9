"""Runs the readers on bytes, and picks out what a test looks at."""

import shutil
from dataclasses import replace

import pytest

from docman.readers import Options, Record, Source
from docman.readers.reading import read
from docman.types.files import Skipped

OPTIONS = Options(1024, 16384, 256, 8, 120, "")
needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")


def items(name, content, kind, **options):
    content = content.encode() if isinstance(content, str) else content
    found = read(Source(name, content, replace(OPTIONS, **options), name))
    return [item for item in found if isinstance(item, kind)]


def records(name, content, **options):
    return items(name, content, Record, **options)


def causes(name, content, **options):
    return [(item.part, item.line, item.cause) for item in items(name, content, Skipped, **options)]


def triples(name, content, **options):
    assert causes(name, content, **options) == []
    return [(record.id, record.title, record.text) for record in records(name, content, **options)]
