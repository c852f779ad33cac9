"""Optical character recognition (OCR) of one page, by Tesseract."""

import io
import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from docman.readers import watchdog
from docman.readers.source import Options, Source, Unreadable
from docman.types.files import Cause, Remark, Skipped

if TYPE_CHECKING:
    from PIL.Image import Image

INSTALL_ADVICE = "install Tesseract (tesseract-ocr) and add it again"

# Tesseract gives each word a confidence from 0 to 100. On an upright page, even a faded receipt, most
# characters are in words above this one. On a page that is upside down, about a tenth are.
_CONFIDENT = 70
# Shares of such characters: below the first a cleaned picture is tried too, below the second the page is
# turned, and below the third its text is dropped.
_SHARP_SHARE = 0.75
_CLEAR_SHARE = 0.5
_LEGIBLE_SHARE = 0.25
# Tesseract finds a few doubtful characters in any photograph.
_MAX_STRAY_CHARACTERS = 20
# A page whose lightest and darkest grey are this close has nothing on it.
_BLANK_CONTRAST = 32
# The paper's brightness is measured at so many points across, and is in shadow below this share of the most.
_PAPER_PIXELS = 60
_SHADOW = 0.75
# So much of a page is taken to be ink when its contrast is stretched.
_DARKEST_PERCENT = 1
# A page that is so many times as long as it is wide may be from a till roll.
_STRIP_LENGTH = 1.5
# Reading a page as one block mixes up any columns, so it must yield this many times the confident characters.
_BLOCK_GAIN = 1.1
# Tesseract's page segmentation modes.
_FIND_LAYOUT, _ONE_BLOCK = "3", "6"


class _Word(NamedTuple):
    text: str
    confidence: float
    paragraph: tuple[str, str]
    line: str
    is_tall: bool


@dataclass(frozen=True)
class Recognized:
    """What Tesseract read on a page."""

    words: Sequence[_Word] = ()
    is_blank: bool = False

    @property
    def text(self) -> str:
        paragraphs = []
        for _, paragraph in groupby(self.words, lambda word: word.paragraph):
            lines = groupby(paragraph, lambda word: word.line)
            paragraphs.append("\n".join(" ".join(word.text for word in line) for _, line in lines))
        return "\n\n".join(paragraphs)

    def characters(self, min_confidence: float = 0) -> int:
        """The number of letters and digits in the words that were read with this confidence."""
        words = [word.text for word in self.words if word.confidence >= min_confidence]
        return sum(map(str.isalnum, "".join(words)))

    @property
    def confident_share(self) -> float:
        return self.characters(_CONFIDENT) / max(self.characters(), 1)

    @property
    def is_legible(self) -> bool:
        return self.confident_share >= _LEGIBLE_SHARE

    @property
    def is_sideways(self) -> bool:
        """Whether the lines run up or down the page."""
        tall = [word.is_tall for word in self.words if len(word.text) > 3]
        return sum(tall) > len(tall) / 2


def can_recognize() -> bool:
    return shutil.which("tesseract") is not None


def recognize(page: "Image", options: Options) -> Recognized:
    """The text on a page, whichever way up it was scanned."""
    page = page.convert("L")
    darkest, lightest = page.getextrema()
    if lightest - darkest < _BLANK_CONTRAST:  # type: ignore[operator]
        return Recognized(is_blank=True)
    readings = [_tesseract(page, options)]
    paper = _paper(page)
    if readings[0].confident_share < _SHARP_SHARE or _is_unevenly_lit(paper):
        evened = _evened(page, paper)
        readings.append(_tesseract(evened, options))
        if readings[1].characters(_CONFIDENT) > readings[0].characters(_CONFIDENT):
            page = evened
    best, upright = max(readings, key=_quality), page
    for angle in _turns_to_try(best):
        turned = page.rotate(angle, expand=True)
        reading = _tesseract(turned, options)
        if _quality(reading) > _quality(best):
            best, upright = reading, turned
        if _is_clear_and_upright(reading):
            break
    if upright.height > _STRIP_LENGTH * upright.width:
        # On a receipt, the layout analysis takes whole stretches of sparse print for pictures, and drops them.
        block = _tesseract(upright, options, _ONE_BLOCK)
        if block.is_legible and _quality(block) > _BLOCK_GAIN * _quality(best):
            return block
    return best


def _paper(page: "Image") -> "Image":
    """A thumbnail of the page without its ink."""
    from PIL import ImageFilter

    return page.reduce(max(1, min(page.size) // _PAPER_PIXELS)).filter(ImageFilter.MaxFilter(3))


def _is_unevenly_lit(paper: "Image") -> bool:
    """Tesseract takes all that lies in a shadow for black, and is confident about the rest."""
    greys = sorted(paper.tobytes())
    tenth = len(greys) // 10
    return greys[tenth] < _SHADOW * greys[-1 - tenth]


def _evened(page: "Image", paper: "Image") -> "Image":
    """Background subtraction, for shadows and faint print. A slight blur joins the dots of a till's letters."""
    from PIL import Image, ImageChops, ImageFilter, ImageOps

    background = paper.resize(page.size, Image.Resampling.BILINEAR)
    ink = ImageChops.subtract(background, page.filter(ImageFilter.GaussianBlur(0.8)))
    return ImageOps.autocontrast(ImageChops.invert(ink), cutoff=(_DARKEST_PERCENT, 0))


def _quality(reading: Recognized) -> float:
    # Tesseract can read lines that run down the page, but it mixes up their order.
    return reading.characters(_CONFIDENT) * (0.5 if reading.is_sideways else 1)


def _is_clear_and_upright(reading: Recognized) -> bool:
    has_word = any(len(word.text) > 3 and word.confidence >= _CONFIDENT for word in reading.words)
    return has_word and reading.confident_share >= _CLEAR_SHARE and not reading.is_sideways


def _turns_to_try(first: Recognized) -> tuple[int, ...]:
    """Angles, anticlockwise, that may set the page upright. The likeliest comes first."""
    if _is_clear_and_upright(first):
        return ()
    if first.is_sideways:
        return (90, 270) if first.is_legible else (270, 90)
    return (180,) if first.characters() > 5 * _MAX_STRAY_CHARACTERS else (180, 90, 270)


def _tesseract(page: "Image", options: Options, mode: str = _FIND_LAYOUT) -> Recognized:
    image = io.BytesIO()
    page.save(image, "PPM")
    languages = ["-l", options.ocr_languages] if options.ocr_languages else []
    watchdog.rest()  # The time-out below takes over, and ends Tesseract too.
    try:
        run = subprocess.run(
            ["tesseract", "stdin", "stdout", *languages, "--psm", mode, "-c", "tessedit_create_tsv=1"],
            input=image.getvalue(),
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
    return Recognized(_parse_tsv(run.stdout.decode(errors="replace")))


def _parse_tsv(output: str) -> list[_Word]:
    words = []
    for row in output.split("\n"):
        if row.startswith("5\t"):  # The other levels are pages, blocks, paragraphs and lines.
            _, _, block, paragraph, line, _, _, _, width, height, confidence, text = row.split("\t", 11)
            if text := text.strip():
                is_tall = int(height) > int(width)
                words.append(_Word(text, float(confidence), (block, paragraph), line, is_tall))
    return words


class UnreadPages:
    """Collects the numbers of a file's scanned pages that gave no text or a doubtful one, to report them together."""

    def __init__(self) -> None:
        self.needing_ocr: list[int] = []
        self.doubtful: list[int] = []
        self.illegible: list[int] = []
        self.without_text: list[int] = []

    def text_of(self, reading: Recognized, number: int) -> str:
        """The page's text if it can be trusted. Otherwise the page is noted, and there is none."""
        if reading.is_legible:
            if reading.confident_share < _CLEAR_SHARE:
                self.doubtful.append(number)
            return reading.text
        if reading.characters() > _MAX_STRAY_CHARACTERS:
            self.illegible.append(number)
        elif not reading.is_blank:
            self.without_text.append(number)
        return ""

    def report(self, source: Source, page_count: int) -> list[Skipped | Remark]:
        def pages(numbers: list[int]) -> str:
            if len(numbers) == page_count:
                return "the scan"
            listed = ", ".join(map(str, numbers[:20])) + (", …" if len(numbers) > 20 else "")
            return f"page{'s' if len(numbers) > 1 else ''} {listed} of {page_count}"

        reports: list[Skipped | Remark] = []
        if self.doubtful:
            reports.append(source.remark(f"much of {pages(self.doubtful)} is hard to read; check its text"))
        if self.needing_ocr:
            detail = f"{len(self.needing_ocr)} of {page_count} pages are scans; {INSTALL_ADVICE}"
            reports.append(source.skipped(Cause.NEEDS_OCR, detail))
        if self.illegible:
            advice = "scan it more sharply, or name its language in add.ocr_languages"
            reports.append(
                source.skipped(Cause.ILLEGIBLE, f"OCR cannot read {pages(self.illegible)}; {advice}")
            )
        if self.without_text:
            detail = f"OCR finds no text in {pages(self.without_text)}; it is a picture, or too blurred"
            reports.append(source.skipped(Cause.EMPTY, detail))
        return reports
