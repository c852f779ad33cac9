"""Draws one page as a JPEG. This runs in a worker process."""

import io
import pickle
from contextlib import closing

import pypdfium2 as pdfium
from PIL import Image, ImageOps

from docman.importing.worker import answer_jobs
from docman.pictures.jobs import Drawn, Job
from docman.readers import watchdog

_TALLEST = 4  # times the width; a till receipt is about three
_QUALITY = 80
# Pillow knows more, but would hand some of those to other programs, such as Ghostscript.
_FORMATS = ("JPEG", "PNG", "TIFF", "GIF", "BMP", "WEBP", "PPM")


def serve() -> None:
    answer_jobs(lambda job, report: pickle.dumps(_draw(pickle.loads(job))))


def _draw(job: Job) -> Drawn:
    """Whatever goes wrong ends the process, and the caller takes that for a page that cannot be drawn."""
    watchdog.allow(job.seconds)
    pages, picture = _pdf_page(job) if job.is_pdf else _image_page(job)
    jpeg = io.BytesIO()
    if picture:
        picture.save(jpeg, "JPEG", quality=_QUALITY)
    watchdog.rest()
    return Drawn(pages, jpeg.getvalue())


def _pdf_page(job: Job) -> tuple[int, Image.Image | None]:
    with closing(pdfium.PdfDocument(job.path)) as document:
        if not 1 <= job.number <= len(document):
            return len(document), None
        document.init_forms()  # or filled-in fields stay blank
        page = document[job.number - 1]
        width, height = page.get_size()
        scale = job.width / max(width, height / _TALLEST)
        return len(document), page.render(scale=scale).to_pil().convert("RGB")


def _image_page(job: Job) -> tuple[int, Image.Image | None]:
    with Image.open(job.path, formats=_FORMATS) as image:
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1  # other frames are no pages
        if not 1 <= job.number <= pages:
            return pages, None
        if pages > 1:
            image.seek(job.number - 1)
        image.draft("RGB", (job.width, job.width))  # a large JPEG is decoded at a fraction of its size
        upright = ImageOps.exif_transpose(image)
    if upright.mode.startswith("I"):  # 16 bits a pixel, which a plain conversion would turn white
        upright = upright.convert("I").point(lambda value: value / 256)
    picture = upright.convert("RGBA" if upright.has_transparency_data else "RGB")
    picture.thumbnail((job.width, _TALLEST * job.width))
    paper = Image.new("RGB", picture.size, "white")
    paper.paste(picture, mask=picture if picture.mode == "RGBA" else None)
    return pages, paper
