"""Templates, which escape everything, and the filters that they use."""

import re
from collections.abc import Iterator
from urllib.parse import urlencode

import jinja2

from docman import Passage, display


def link(path: str, **query: object) -> str:
    """An address on this site, without the parameters that are empty."""
    given = {name: value for name, value in query.items() if value not in (None, "", [], ())}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def _pieces(passage: Passage) -> Iterator[tuple[str, str]]:
    """Each stretch of plain text, with the highlighted one that follows it."""
    at = 0
    for start, end in passage.highlights:
        yield passage.text[at:start], passage.text[start:end]
        at = end
    yield passage.text[at:], ""


def _web_host(url: object) -> str | None:
    """The host of an http or https address. Any other kind, such as `javascript:`, must not become a link."""
    found = isinstance(url, str) and re.match(r"https?://([\w.:\[\]-]+)(?:[/?#]|$)", url)
    return found[1] if found else None


templates = jinja2.Environment(
    loader=jinja2.PackageLoader("docman.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.globals["link"] = link
templates.filters.update(
    pieces=_pieces,
    counted=display.counted,
    moment=display.moment,
    field_text=display.field_text,
    stated_labels=display.stated_labels,
    steady_remaining=display.steady_remaining,
    web_host=_web_host,
    number="{:,}".format,
    percent=display.percent,
)
