"""Choose, among the dates that a text mentions, the one that it is dated.

Each mention gets points for the words before it and for its place on the page. The best one wins if it has
enough, so an article that only tells of some day has no date.
"""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from docman.text.dates import Mention, mentions
from docman.text.words import fold

_OPENING = 10_000  # characters; the rest is read, for a signature, only if these hold no clear date
MOST_READ = 300_000
_CONTEXT = 60  # characters before a date that can say what it is
_LEAST_POINTS, _CLEAR_POINTS = 0.5, 3.0


def _cue(phrases: str) -> re.Pattern[str]:
    """Matches folded text that ends in one of these phrases, or in one and a few words that add nothing."""
    fillers = r"(?:\W+(?:on|the|this|of|as|is|am|den|le|du|el|il|op|time|[a-z]+day|[a-z]+tag))*"
    return re.compile(rf"(?:{'|'.join(fold(phrases).split())}){fillers}[\W_]*$".replace("~", r"\W+"))


# In the phrases, ~ stands for the space between words. The first cue that fits counts.
_CUES = (
    # Some other day: a deadline, a period, a birthday.
    (
        -4.0,
        _cue(r"""
            \bdue(~date|~by)? expir\w*(~date)? \bexp(~date)? \bvalid(~\w+)? \buntil \btill \bthrough \bthru \bbefore
            \bafter \bsince \bby \bto \bfrom \bbetween \bend(s|ed|ing)?(~date)? birth(~date)? \bborn \bdob period
            (delivery|ship|shipping|start|arrival|departure|return|termination|payment|order)~date deadline
            check~?(in|out)(~date)? \brev(ised)? your~(letter|order|e?~?mail)(~dated)? \bfiled \bcode \bversion \btel
            fällig\w* zahlbar \bbis(~zum)? \bab \bseit \bzum \bgeb(oren)? zeitraum(~vom)? gültig\w*
            (geburts|liefer|leistungs|bestell|ablauf|zahlungs)datum ihr\w*~\w+~vom zahlungsziel
            échéance limite(~de~\w+)? jusqu~au \bavant naissance \bnée? livraison période
            vencim\w+ \bhasta nacimiento scadenza \bentro nascita verval\w* geboorte\w* uiterlijk förfallo\w*
            forfalds\w* forfalls\w* eräpäivä płatności 到期日 有效期至 支払期限 납부기한
        """),
    ),
    # The document's own day, in so many words.
    (
        5.0,
        _cue(r"""
            (invoice|statement|bill|billing|receipt|issue|document|letter|tax)~date date~of~(issue|invoice)
            \bissued (rechnungs|beleg|ausstellungs|brief)datum (rechnung|bescheid)~vom date~de~(la~)?factur\w+
            date~d~émission fecha~de~(la~)?(factura|emisión|expedición) data~(di~)?(fattura|emissione)
            data~de~emissão factuurdatum faktura(datum|dato) laskun~päivä\w* data~wystawienia 开票日期 発行日 발행일
        """),
    ),
    (
        3.5,
        _cue(r"""
            \bdate \bdated\s?: \bmade entered~into executed \bsigned \bsent (?<!dated\s)\bas~of
            datum \bfecha \bdata \bdato päivä\w*
            \btarikh \btanggal \btarih\w* дата \bот ημερομηνία 日期 日付 날짜 일자 التاريخ תאריך
        """),
    ),
    # These introduce the dates of other documents too.
    (2.5, _cue(r"\bdated \bthis effective(~date)?(~means)? \bvom \bden \ble \bdu \bdel \bdnia")),
)
_DATE_HEADING = re.compile(r"dat(e|um|a|o)\b|fecha")
# "Leeds, " or "Wien, am " at the start of a line.
_PLACE = re.compile(r"(?:^|\n|\s\s)[^\W\d][^\n,\d]{1,30},\s*(?:[^\W\d]{1,4}\s+)?$")
_TIME_AFTER = re.compile(r"[\s,T(-]{0,4}(?:at |um )?\d\d?:\d\d")
_TIME_BEFORE = re.compile(r"\d:\d\d\s?(?:[ap]m)?\W{1,3}$", re.IGNORECASE)
_LINE_END = re.compile(r"[^\w\n]{0,20}(?:[гr]\.[^\w\n]{0,20})?(?:\n|$|\s\s)")
_RANGE_AFTER = re.compile(r"\s*(?:-|–|to|through|bis|au|al|tot)\s+(?:\d\d?[-/. ]|\w+ \d\d?,)", re.IGNORECASE)
_RANGE_BEFORE = re.compile(r"\d[./]?\s*(?:\s-|–|\sau|\sal|\stot)\s*$")
# A state and ZIP code, as in "OR 97201".
_US_STATES = (
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|"
    "N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]"
)
_US_ADDRESS = re.compile(rf"(?:, |[a-z]{{3}} )(?:{_US_STATES}),? +\d{{5}}\b")


class WrittenDate(NamedTuple):
    """A text's date, and what the text shows of the order of day and month: 1 day first, -1 month first."""

    mention: Mention
    order: int  # shown by its dates in digits, such as 25/03/2024
    # Suggested by "March 3, 2024" or an address in the United States, against "3 March 2024", € or £.
    hint: int


def written_date(text: str) -> WrittenDate | None:
    text = text[:MOST_READ]
    found: list[Mention] = []
    best, most_points = None, _LEAST_POINTS
    for row in _rows(text):
        if row[0].start > _OPENING and most_points >= _CLEAR_POINTS:
            break
        found += row
        if (points := _points(text, row)) > most_points:
            # Of an issue date and a due date side by side, the issue date is the earlier.
            best = min(row, key=lambda mention: min(mention.day_first, mention.month_first))
            most_points = points
    if best is None:
        return None
    order = sum(one.order for one in found if one.separator and one.separator == best.separator)
    hint = sum(one.order for one in found if not one.separator)
    hint += ("€" in text or "£" in text) - bool(_US_ADDRESS.search(text, 0, _OPENING))
    return WrittenDate(best, _sign(order), _sign(hint))


def _rows(text: str) -> Iterator[list[Mention]]:
    """The mentions in runs that only white space separates, as under a table's headings. Most runs are of one."""
    row: list[Mention] = []
    for mention in mentions(text):
        if row and (text[row[-1].end : mention.start].strip(" \t\n|:") or _is_in_range(text, row[-1])):
            yield row
            row = []
        row.append(mention)
    if row:
        yield row


def _points(text: str, row: list[Mention]) -> float:
    mention = row[0]
    before = text[max(0, mention.start - _CONTEXT) : mention.start]
    folded = " ".join(fold(before).split())
    if len(row) > 1 and _DATE_HEADING.search(folded):
        points = _CLEAR_POINTS + 1
    else:
        points = next((weight for weight, cue in _CUES if cue.search(folded)), 0.0)

    if "day of" in text[mention.start : mention.end].lower():  # the wording of deeds
        points += 1

    starts_line = not before.rpartition("\n")[2].strip(" \t:") or before.endswith("  ")
    ends_line = _LINE_END.match(text, mention.end) is not None
    if (
        _TIME_AFTER.match(text, mention.end)
        or _TIME_BEFORE.search(before)
        or (ends_line and (starts_line or _PLACE.search(before)))
    ):
        points += 2.5
    elif starts_line or ends_line:
        points += 1
    elif not points:  # in the middle of a sentence
        points -= 0.5
    if _is_in_range(text, mention):
        points -= 4

    # Reference numbers and versions, such as 20240301 and 1.2.10, look like dates.
    is_short = mention.separator in (".", "-") and mention.end - mention.start < len("01.02.24")
    if mention.form == "compact":
        points -= 4
    elif is_short:
        points -= 2.5
    elif before[-1:].isalnum() and before[-1].isascii():
        points -= 1
    # Documents are dated near their top.
    return points + 1.5 - min(2.0, 0.7 * math.log1p(mention.start / 300))


def _is_in_range(text: str, mention: Mention) -> bool:
    before = text[max(0, mention.start - _CONTEXT) : mention.start]
    return bool(_RANGE_AFTER.match(text, mention.end) or _RANGE_BEFORE.search(before))


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
