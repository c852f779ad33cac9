"""The parts of a report. Each takes plain text and escapes it."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import NewType

Html = NewType("Html", str)

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h2 { margin-top: 2.2rem; }
.wide { overflow-x: auto; margin: 1rem 0; }
table { border-collapse: collapse; }
th, td { padding: .3rem .7rem; text-align: left; vertical-align: top; border-bottom: 1px solid #8884; }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
dl { display: grid; grid-template-columns: fit-content(40%) 1fr; gap: .2rem 1.2rem; }
dt { opacity: .7; }
dd { margin: 0; }
svg { width: 100%; max-width: 44rem; }
"""


def page(title: str, parts: Iterable[Html]) -> Html:
    """A whole document, to be saved as UTF-8."""
    lines = [
        "<!doctype html>",
        '<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head>",
        f"<body><h1>{escape(title)}</h1>",
        *parts,
        "</body></html>\n",
    ]
    return Html("\n".join(lines))


def heading(text: str) -> Html:
    return Html(f"<h2>{escape(text)}</h2>")


def paragraph(text: str) -> Html:
    return Html(f"<p>{escape(text)}</p>")


def facts(values: Mapping[str, object]) -> Html:
    """Names with their values, in two columns."""
    items = "".join(f"<dt>{escape(name)}</dt><dd>{escape(str(value))}</dd>" for name, value in values.items())
    return Html(f"<dl>{items}</dl>")


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], *, numbers: Iterable[int] = ()) -> Html:
    """A table. `numbers` are the positions of the columns to align right."""
    right_aligned = set(numbers)

    def line(tag: str, cells: Sequence[object]) -> str:
        texts = []
        for column, cell in enumerate(cells):
            style = ' class="number"' if column in right_aligned else ""
            texts.append(f"<{tag}{style}>{escape(str(cell))}</{tag}>")
        return f"<tr>{''.join(texts)}</tr>\n"

    body = "".join(line("td", row) for row in rows)
    return Html(f'<div class="wide"><table><thead>{line("th", columns)}</thead>{body}</table></div>')
