"""Self-contained HTML reports: no scripts, and nothing loaded from elsewhere."""

from docman.reports.page import Html, facts, heading, page, paragraph, table
from docman.reports.plot import Series, line_plot

__all__ = ["Html", "Series", "facts", "heading", "line_plot", "page", "paragraph", "table"]
