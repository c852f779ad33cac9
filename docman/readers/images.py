"""Image files: scans and photographs of text."""

import io
from collections.abc import Iterator

from PIL import Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from docman.readers import scans
from docman.readers.hyphens import join_broken_words
from docman.readers.source import Item, Record, Source, Unreadable
from docman.types.files import Cause

register_heif_opener()

# Pillow knows many more, and hands some of them to other programs.
_FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP", "PPM", "HEIF")


def read(source: Source) -> Iterator[Item]:
    texts, unread = [], scans.UnreadPages()
    for number, picture in enumerate(pages(source.read()), 1):
        if not scans.can_recognize():
            raise Unreadable(Cause.NEEDS_OCR, f"it is an image; {scans.INSTALL_ADVICE}")
        texts.append(unread.text_of(scans.recognize(picture, source.options), number))
    reports = unread.report(source, len(texts))
    yield from reports
    if any(texts) or not reports:
        yield Record("", join_broken_words("\n\n".join(texts)))


def pages(data: bytes) -> Iterator[Image.Image]:
    """The pages of an image file in RGB or grey, turned as its EXIF data says."""
    image = open_image(data)
    for number in range(page_count(image)):
        yield page(image, number)


def open_image(data: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(data), formats=_FORMATS)
    except UnidentifiedImageError:
        raise Unreadable(Cause.DAMAGED, "it does not start as an image does") from None
    except Image.DecompressionBombError:
        raise Unreadable(Cause.TOO_LARGE, "it has too many pixels; save it at a lower resolution") from None


def page_count(image: Image.Image) -> int:
    """In formats other than TIFF, further frames are an animation or a preview."""
    return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


def page(image: Image.Image, number: int) -> Image.Image:
    """One page, counted from 0."""
    if image.format == "TIFF":
        image.seek(number)
    return _as_on_paper(ImageOps.exif_transpose(image))


def _as_on_paper(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16 bits of grey, which converting would clip rather than scale.
        return image.convert("I").point(lambda grey: grey * (1 / 257)).convert("L")
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image.convert("L" if image.mode in ("1", "L") else "RGB")
