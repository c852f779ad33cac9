"""What the pages' forms do. Each makes one change, and sends the browser to a page that is drawn afresh."""

from docman.web.forms import categories, checks, documents, history, labels, reviewer, sessions
from docman.web.forms.submission import router

# Importing a module registers its forms with the router.
__all__ = ["categories", "checks", "documents", "history", "labels", "reviewer", "router", "sessions"]
