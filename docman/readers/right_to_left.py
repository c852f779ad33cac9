"""Arabic and Hebrew in PDF files.

A PDF holds glyphs at positions, and the order in which pdfium lists right-to-left ones depends on the
program that wrote it. So such lines are rebuilt from the positions: first in visual order, from left to
right, and then in reading order.
"""

import math
import re
import unicodedata
from collections import defaultdict
from ctypes import c_double, c_void_p, cast
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2 as pdfium

_HEBREW = "\u05d0-\u05f4\ufb1d-\ufb4f"
# Without Arabic digits and the separators inside numbers, which run from left to right.
_ARABIC = "\u0620-\u064a\u066e-\u06d5\u06fa-\u06ff\u0750-\u077f\ufb50-\ufdff\ufe70-\ufefc"
_RTL = _HEBREW + _ARABIC
RIGHT_TO_LEFT_LETTER = re.compile(f"[{_RTL}]")
_OTHER_LETTER = re.compile(rf"[^\W\d_{_RTL}]")
_NOT_RIGHT_TO_LEFT = re.compile(rf"[^\W{_RTL}](?:[^{_RTL}]*[^\W{_RTL}])?")
_RIGHT_TO_LEFT_RUN = re.compile(rf"[{_RTL}](?:[\W\d{_RTL}]*[{_RTL}])?")
# In Hebrew, a hyphen holds the parts of a number together. In Arabic it does not.
_NUMBER_IN_HEBREW = re.compile(r"\d+(?:[.,:/-]\d+)*")
_NUMBER_IN_ARABIC = re.compile(r"\d+(?:[.,:/\u066b\u066c]\d+)*")
_PRESENTATION_FORMS = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")
_MIRRORED = str.maketrans("()[]", ")(][")
_LAM, _ALEFS = "\u0644", "\u0622\u0623\u0625\u0627"
# In glyph heights: the least gap that can part two words, one that always does, and the step to another line.
_NARROW_GAP = 0.02
_WIDE_GAP = 1.0
_CLUSTER_GAP = 0.2  # between words of vowelled letters, whose boxes hold just their ink
_LINE_STEP = 0.6

# Left, bottom, right and top, by the address of a text object.
_Clusters = dict[int | None, tuple[float, float, float, float]]


class _Glyph(NamedTuple):
    """`start` and `end` are measured along the line, and `baseline` across it."""

    character: str
    start: float
    end: float
    baseline: float
    height: float
    # The number of its word, as pdfium divides the page into words.
    word: int


def page_text(page: pdfium.PdfTextPage) -> str:
    """The text of a page that has right-to-left letters."""
    lines, clusters = [], _cluster_boxes(page.parent)
    for glyphs in _lines(page, clusters):
        listed = "".join(glyph.character for glyph in glyphs)
        if RIGHT_TO_LEFT_LETTER.search(listed):
            has_clusters = bool(clusters) and any(map(unicodedata.combining, listed))
            listed = _reading_order(_visual_order(glyphs, has_clusters))
        lines.append(listed)
    return "\n".join(lines)


def _lines(page: pdfium.PdfTextPage, clusters: _Clusters) -> list[list[_Glyph]]:
    """The glyphs by line. pdfium's own line ends will not do, since it starts a line at many a vowel mark."""
    lines: list[list[_Glyph]] = [[]]
    baseline, height, word = 0.0, 0.0, 0
    for index in range(page.count_chars()):
        glyph = _glyph(page, index, word, clusters)
        if glyph.character in "\r\n":
            continue
        if glyph.character.isspace():
            word += 1
        elif clusters or not unicodedata.combining(glyph.character):
            height = max(height, glyph.height)
            if abs(glyph.baseline - baseline) > _LINE_STEP * height:
                lines.append([])
                height = glyph.height
            baseline = glyph.baseline
        lines[-1].append(glyph)
    return lines


def _cluster_boxes(page: pdfium.PdfPage) -> _Clusters:
    """For each text object that draws part of a letter with its marks, the box around all the parts.

    Browsers draw the parts one by one in a span with an `ActualText`, and pdfium gives it the first part's box.
    """
    spans = defaultdict(list)
    for one in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT]):
        for number in range(pdfium.raw.FPDFPageObj_CountMarks(one)):
            mark = pdfium.raw.FPDFPageObj_GetMark(one, number)
            if pdfium.raw.FPDFPageObjMark_GetParamValueType(mark, b"ActualText"):
                spans[_address(mark)].append(one)
    boxes: _Clusters = {}
    for parts in spans.values():
        if len(parts) > 1:
            lefts, bottoms, rights, tops = zip(*(one.get_bounds() for one in parts), strict=True)
            boxes |= {_address(one.raw): (min(lefts), min(bottoms), max(rights), max(tops)) for one in parts}
    return boxes


def _address(handle: Any) -> int | None:
    return cast(handle, c_void_p).value


def _glyph(page: pdfium.PdfTextPage, index: int, word: int, clusters: _Clusters) -> _Glyph:
    is_hyphen = pdfium.raw.FPDFText_IsHyphen(page, index)
    character = "-" if is_hyphen else chr(pdfium.raw.FPDFText_GetUnicode(page, index))
    left, bottom, right, top = page.get_charbox(index, loose=True)
    if clusters and not character.isspace():
        text_object = _address(pdfium.raw.FPDFText_GetTextObject(page, index))
        left, bottom, right, top = clusters.get(text_object, (left, bottom, right, top))
    origin_x, origin_y, matrix = c_double(), c_double(), pdfium.raw.FS_MATRIX()
    pdfium.raw.FPDFText_GetCharOrigin(page, index, origin_x, origin_y)
    pdfium.raw.FPDFText_GetMatrix(page, index, matrix)
    x, y = origin_x.value, origin_y.value
    for _ in range(round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4):  # The text's quarter turns.
        left, bottom, right, top = bottom, -right, top, -left
        x, y = y, -x
    height = top - bottom
    if clusters:  # Their ink says little of the type's size.
        height = max(height, pdfium.raw.FPDFText_GetFontSize(page, index) * math.hypot(matrix.c, matrix.d))
    return _Glyph(character, left, right, y, height, word)


def _visual_order(glyphs: list[_Glyph], has_clusters: bool) -> str:
    """The line from left to right, without vowel marks, whose positions do not show their letters."""
    # The spaces that pdfium inserts have no width and no true position. Gaps between its words stand for them.
    placed = [glyph for glyph in glyphs if glyph.end > glyph.start]
    placed.sort(key=lambda glyph: glyph.start + glyph.end)
    height = max(glyph.height for glyph in glyphs)
    # pdfium cannot tell the words among clusters.
    in_word, between_words = (_CLUSTER_GAP, _CLUSTER_GAP) if has_clusters else (_WIDE_GAP, _NARROW_GAP)
    pieces, reached, word = [], -math.inf, -1
    for (start, end), sharing_a_box in groupby(placed, lambda glyph: (glyph.start, glyph.end)):
        ligature = list(sharing_a_box)
        gap = (start - reached) / (height or 1)
        if gap > (in_word if ligature[0].word == word else between_words):
            pieces.append(" ")
        letters = "".join(glyph.character for glyph in ligature if not unicodedata.combining(glyph.character))
        # pdfium lists a ligature's letters in visual order, unless it has split up a lam-alef itself.
        is_lam_alef = len(letters) == 2 and letters[0] == _LAM and letters[1] in _ALEFS
        pieces.append(letters[::-1] if is_lam_alef else letters)
        reached, word = max(reached, end), ligature[-1].word
    return " ".join("".join(pieces).split())


def _reading_order(visual: str) -> str:
    """Undoes the Unicode bidirectional algorithm, for one level of embedding."""
    if len(RIGHT_TO_LEFT_LETTER.findall(visual)) >= len(_OTHER_LETTER.findall(visual)):
        text = _reversed(visual)
    else:
        text = _RIGHT_TO_LEFT_RUN.sub(lambda run: _reversed(run[0]), visual)
    # Some programs store the bracket that is seen, and others the one that was typed.
    brackets = re.findall(r"[][()]", text)
    if brackets and brackets[0] in ")]" and brackets[-1] in "([":
        text = text.translate(_MIRRORED)
    return _PRESENTATION_FORMS.sub(lambda shaped: unicodedata.normalize("NFKC", shaped[0]), text)


def _reversed(visual: str) -> str:
    """A right-to-left stretch in reading order. Numbers and foreign phrases in it keep their direction."""
    number = _NUMBER_IN_HEBREW if re.search(f"[{_HEBREW}]", visual) else _NUMBER_IN_ARABIC

    def turn_back(run: re.Match[str]) -> str:
        if _OTHER_LETTER.search(run[0]):
            return run[0][::-1].translate(_MIRRORED)
        return number.sub(lambda digits: digits[0][::-1], run[0])

    return _NOT_RIGHT_TO_LEFT.sub(turn_back, visual[::-1].translate(_MIRRORED))
