"""Pictures of text, read by Tesseract."""

import os
import shutil
import subprocess
from collections.abc import Iterator

from docman.readers import watchdog
from docman.readers.formats import IMAGE_SIGNATURE
from docman.readers.source import Options, Record, Source, Unreadable
from docman.types.files import Cause

INSTALL_ADVICE = "install Tesseract (tesseract-ocr) and add it again"


def can_recognize() -> bool:
    return shutil.which("tesseract") is not None


def recognize(image: bytes, options: Options) -> str:
    """The text in an image file."""
    languages = ["-l", options.ocr_languages] if options.ocr_languages else []
    watchdog.rest()  # The time-out below takes over, and ends Tesseract too.
    try:
        run = subprocess.run(
            ["tesseract", "stdin", "stdout", *languages],
            input=image,
            capture_output=True,
            timeout=options.timeout_seconds,
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},  # Each core already has a worker.
        )
    except subprocess.TimeoutExpired:
        raise Unreadable(Cause.TOO_LARGE, "OCR took too long; raise add.timeout_seconds") from None
    finally:
        watchdog.allow(options.timeout_seconds)
    complaint = " ".join(run.stderr.decode(errors="replace").split())
    if "Failed loading language" in complaint:
        detail = f"Tesseract lacks a language of '{options.ocr_languages or 'eng'}'; install it"
        raise Unreadable(Cause.NEEDS_OCR, detail)
    if run.returncode:
        raise Unreadable(Cause.DAMAGED, f"Tesseract cannot read the image: {complaint[:120]}")
    return run.stdout.decode(errors="replace")


def read_image(source: Source) -> Iterator[Record]:
    image = source.read()
    # Tesseract takes anything that is no image for a list of other files to read.
    if not IMAGE_SIGNATURE.match(image):
        raise Unreadable(Cause.DAMAGED, "it does not start as an image does")
    if not can_recognize():
        raise Unreadable(Cause.NEEDS_OCR, f"it is an image; {INSTALL_ADVICE}")
    yield Record("", recognize(image, source.options))
