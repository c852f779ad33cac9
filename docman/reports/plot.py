"""Line plots as inline SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from docman.reports.page import Html

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#888888")
# In SVG units: the picture's width, the edges of the plotting area, and the legend below it.
_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 640, 64, 616, 12, 292
_LEGEND_TOP, _LEGEND_LINE, _LEGEND_COLUMNS = 356, 20, 2
_MOST_POINTS = 1000  # longer lines are thinned evenly
_MOST_TICK_STEPS = 7


@dataclass(frozen=True)
class Series:
    """One line. `spread`, if given, is drawn as a band of that size above and below each point."""

    name: str
    x: Sequence[float]
    y: Sequence[float]
    spread: Sequence[float] = ()
    dashed: bool = False


def line_plot(series: Sequence[Series], x_label: str, y_label: str, *, y_top: float | None = None) -> Html:
    """Lines on axes that start at zero, with a legend. The text takes the colour of the page's text."""
    x_ticks = _ticks(max((max(line.x, default=0) for line in series), default=0))
    y_ticks = _ticks(y_top or max((max(line.y, default=0) for line in series), default=0))
    parts = _axes_svg(x_ticks, y_ticks, x_label, y_label)
    for index, line in enumerate(series):
        parts += _series_svg(line, index, x_ticks[-1], y_ticks[-1])
    height = _LEGEND_TOP + _LEGEND_LINE * math.ceil(len(series) / _LEGEND_COLUMNS)
    description = escape(f"{y_label} against {x_label}")
    return Html(
        f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{description}" font-size="13" '
        f'fill="currentColor">{"".join(parts)}</svg>'
    )


def _ticks(top: float) -> list[float]:
    """Round numbers from zero to at least `top`; whole ones when `top` is above one."""
    top = top if top > 0 else 1
    least_step = top / _MOST_TICK_STEPS
    power = 10.0 ** math.floor(math.log10(least_step))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least_step)
    step = max(step, 1) if top > 1 else step
    return [index * step for index in range(math.ceil(top / step - 1e-9) + 1)]


def _axes_svg(x_ticks: list[float], y_ticks: list[float], x_label: str, y_label: str) -> list[str]:
    parts = []
    for tick, y in zip(y_ticks, np.linspace(_BOTTOM, _TOP, len(y_ticks)), strict=True):
        parts.append(f'<path d="M{_LEFT} {y:.1f}H{_RIGHT}" stroke="currentColor" opacity=".15"/>')
        parts.append(f'<text x="{_LEFT - 8}" y="{y + 4:.1f}" text-anchor="end">{tick:,.10g}</text>')
    for tick, x in zip(x_ticks, np.linspace(_LEFT, _RIGHT, len(x_ticks)), strict=True):
        parts.append(f'<text x="{x:.1f}" y="{_BOTTOM + 18}" text-anchor="middle">{tick:,.10g}</text>')
    for place, label in (
        (f"translate({(_LEFT + _RIGHT) // 2} {_BOTTOM + 38})", x_label),
        (f"translate(12 {(_TOP + _BOTTOM) // 2}) rotate(-90)", y_label),
    ):
        parts.append(f'<text transform="{place}" text-anchor="middle">{escape(label)}</text>')
    return parts


def _series_svg(line: Series, position: int, x_top: float, y_top: float) -> list[str]:
    """A series' band, line and legend entry."""
    shown = np.linspace(0, len(line.x) - 1, min(len(line.x), _MOST_POINTS)).round().astype(int)
    x, y = np.asarray(line.x, float)[shown], np.asarray(line.y, float)[shown]

    def points(values: Sequence[float]) -> list[str]:
        across = np.interp(x, (0, x_top), (_LEFT, _RIGHT))
        up = np.interp(values, (0, y_top), (_BOTTOM, _TOP))
        return [f"{left:.1f},{top:.1f}" for left, top in zip(across, up, strict=True)]

    colour = _COLOURS[position % len(_COLOURS)]
    dashes = ' stroke-dasharray="6 5"' if line.dashed else ""
    stroke = f'fill="none" stroke="{colour}" stroke-width="2" stroke-linejoin="round"{dashes}'
    parts = []
    if len(line.spread):
        spread = np.asarray(line.spread)[shown]
        outline = points(y + spread) + points(y - spread)[::-1]
        parts.append(f'<polygon points="{" ".join(outline)}" fill="{colour}" opacity=".15"/>')
    row, column = divmod(position, _LEGEND_COLUMNS)
    left, top = _LEFT + column * (_RIGHT - _LEFT) // _LEGEND_COLUMNS, _LEGEND_TOP + row * _LEGEND_LINE
    return [
        *parts,
        f'<polyline points="{" ".join(points(y.tolist()))}" {stroke}/>',
        f'<path d="M{left} {top - 4}h24" {stroke}/>',
        f'<text x="{left + 30}" y="{top}">{escape(line.name)}</text>',
    ]
