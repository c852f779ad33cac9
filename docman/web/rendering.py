"""Templates, which escape everything, and the filters that they use."""

import re
from collections.abc import Iterator
from urllib.parse import quote, urlencode

import jinja2

from docman import Passage, display
from docman.web.notices import Step

# A line that is laid out with tabs, or with runs of spaces between its words.
_COLUMNS = re.compile(r"\S(?:\t| {3})[ \t]*+\S.*")
_LINES_OF_A_TABLE = 3


def link(path: str, **query: object) -> str:
    """An address on this site, without the parameters that are empty."""
    given = {name: value for name, value in query.items() if value not in (None, "", [], ())}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def sentence(text: str) -> str:
    """Text with a full stop. It gets no capital, since it may start with a category's name."""
    return text if text.endswith((".", "?", "!")) else f"{text}."


def _picture(id: str, number: int, width: int) -> str:
    return f"/api/documents/{quote(id, safe='')}/pages/{number}?width={width}"


def _has_columns(text: str) -> bool:
    """Whether a text lines up in columns, which only a font of fixed width keeps."""
    return len(_COLUMNS.findall(text)) >= _LINES_OF_A_TABLE


def _step_fields(step: Step) -> dict[str, object]:
    return {"actions": step.actions, "summary": step.summary, "document": step.document}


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
templates.globals.update(link=link, picture=_picture)
templates.filters.update(
    pieces=_pieces,
    precision_range=display.precision_range,
    precision_sentence=display.precision_sentence,
    prefixed=lambda text, prefix: prefix + text,
    has_columns=_has_columns,
    step_fields=_step_fields,
    numbers_by_name=lambda categories: {one.name: one.number for one in categories},
    capital=lambda text: text[:1].upper() + text[1:],
    zip=lambda first, second: list(zip(first, second, strict=True)),
    counted=display.counted,
    moment=display.moment,
    field_text=display.field_text,
    steady_remaining=display.steady_remaining,
    web_host=_web_host,
    number="{:,}".format,
    percent=display.percent,
)
