"""The months' names in many languages, from the Unicode CLDR data that Babel carries."""

from functools import cache

from docman.text.words import fold

_ENGLISH = "en en_GB"
# Where two languages use one name for different months, the earlier language wins.
_LOCALES = "de de_AT fr es it pt nl sv da nb fi pl cs sk sl hu ro ca tr el ru uk bg id ms ar he hi"
_NOT_IN_CLDR = {"mrz": 3, "maerz": 3}


def month_number(name: str) -> int | None:
    """1 to 12 for a month's name or abbreviation, in any case and grammatical form."""
    folded = fold(name)
    # Loading the other languages takes a moment, which most English dates need not wait for.
    return _names(_ENGLISH).get(folded) or _NOT_IN_CLDR.get(folded) or _names(_LOCALES).get(folded)


def load_all() -> None:
    for locales in (_ENGLISH, _LOCALES):
        _names(locales)


@cache
def _names(locales: str) -> dict[str, int]:
    from babel.dates import get_month_names

    numbers: dict[str, int] = {}
    for locale in locales.split():
        for width in ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                for number, name in get_month_names(width, context, locale).items():
                    if words := name.replace("’", " ").split():  # Catalan has "de gener" and "d’abril"
                        numbers.setdefault(fold(words[-1]).rstrip("."), number)
    return numbers
