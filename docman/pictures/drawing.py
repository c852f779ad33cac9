"""Draws one page as a JPEG. This runs in a worker process."""

import io
import pickle
from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image

from docman.importing.worker import answer_jobs
from docman.pictures.jobs import Drawn, Job
from docman.readers import images, watchdog

_TALLEST = 4  # times the width; a till receipt is about three
_QUALITY = 80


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
    image = images.open_image(Path(job.path).read_bytes())
    pages = images.page_count(image)
    if not 1 <= job.number <= pages:
        return pages, None
    image.draft("RGB", (job.width, job.width))  # a large JPEG is decoded at a fraction of its size
    picture = images.page(image, job.number - 1)
    picture.thumbnail((job.width, _TALLEST * job.width))
    return pages, picture
