"""The demo's documents: the reference texts of the installed SciPy, whose subpackages are the true categories."""

import inspect
import re
import warnings
from importlib import import_module

import docman

# Each subpackage, and what a person would call it.
CATEGORIES = {
    "fft": "Fourier transforms",
    "integrate": "integration",
    "interpolate": "interpolation",
    "linalg": "linear algebra",
    "ndimage": "images",
    "optimize": "optimization",
    "signal": "signal filters",
    "sparse.csgraph": "graphs",
    "special": "special functions",
    "stats": "statistics",
}
DESCRIPTIONS = {
    "special functions": "Bessel, gamma, elliptic, polynomials",
    "statistics": "random variables, distributions, tests",
}
_SHORTEST = 200  # characters; shorter texts only point elsewhere
_EXAMPLES = re.compile(r"^\s*Examples\n\s*-{3,}", re.MULTILINE)  # their imports would give the answer away


def scipy_reference() -> tuple[list[docman.Document], dict[str, str]]:
    """The documents, and the true category of each by id."""
    documents: dict[str, docman.Document] = {}
    truth = {}
    for subpackage, category in CATEGORIES.items():
        module = import_module(f"scipy.{subpackage}")
        for name in sorted(module.__all__):
            with warnings.catch_warnings(action="ignore"):  # some names are deprecated
                member = getattr(module, name)
            text = _EXAMPLES.split(inspect.getdoc(member) or "")[0].strip()
            if callable(member) and len(text) >= _SHORTEST and text not in documents:
                id = str(len(documents) + 1)
                documents[text] = docman.Document(id=id, title=name, text=text)
                truth[id] = category
    return list(documents.values()), truth
