"""Finds a name, a number or a date in text, however a language or a spreadsheet writes it."""

import re
from contextlib import suppress
from datetime import date, timedelta

from documents import EXCEL_EPOCH
from language import has_facts

# A string may list other ways to put it, with `|` between them.
Value = str | float | date

MONTHS = [
    "jan|янв|ene", "feb|фев|f[ée]v", "mar|мар|mär|maa", "apr|апр|abr|avr", "may|ма[йя]|mai|mei", "jun|июн|juin",
    "jul|июл|juil", "aug|авг|ago|aoû", "sep|сен", "oct|окт|okt", "nov|ноя", "dec|дек|dez|dic|déc",
]
HAN = "[\u4e00-\u9fff]"


def has(text: str, value: Value) -> bool:
    if isinstance(value, date):
        return value in dates(text)
    if not isinstance(value, str):
        return any(abs(abs(value) - number) < 0.006 for number in numbers(text))
    # Chinese has no spaces to find words by.
    if re.search(HAN, value) and any(phrase in text for phrase in value.split("|")):
        return True
    return has_facts(re.sub(f"({HAN}+)", r" \1 ", text), (value,))


def numbers(text: str) -> set[float]:
    """Every reading, since a comma or a point may group thousands or start the cents."""
    found = set()
    for groups, point in ((",", r"\."), (r". \u00a0\u202f'", ","), (r" \u00a0\u202f'", r"\.")):
        pattern = rf"(?<!\d)(?<!\d[.,])(\d{{1,3}}(?:[{groups}]\d{{3}})+|\d+)(?:{point}(\d+))?(?![.,]?\d)"
        found |= {float(re.sub(r"\D", "", whole) + "." + part) for whole, part in re.findall(pattern, text)}
    return found


def dates(text: str) -> set[date]:
    text = text.lower().strip()
    if re.fullmatch(r"[345]\d{4}(\.\d+)?", text):
        return {EXCEL_EPOCH + timedelta(int(float(text)))}
    readings = re.findall(r"(?<!\d)(\d{4})\s?[-./_年]\s?(\d\d?)\s?[-./_月]\s?(\d\d?)(?!\d)", text) + re.findall(r"(?<!\d)(20\d\d)(\d\d)(\d\d)(?!\d)", text)
    for first, mark, second, year in re.findall(r"(?<!\d)(?=(\d\d?)([-./_])(\d\d?)\2(\d{4}|\d\d)(?!\d))", text):
        readings += [(year, second, first), *([(year, first, second)] if mark == "/" else [])]
    for month, names in enumerate(MONTHS, 1):
        name = rf"(?:{names})[^\W\d]*\.?"
        readings += [(year, month, day) for day, year in re.findall(rf"(?<!\d)(\d\d?)(?:st|nd|rd|th|\.|»| de)?[\s-]*{name}(?: de)?[\s,-]*(\d{{4}}|\d\d\b)", text)]
        readings += [(year, month, day) for day, year in re.findall(rf"{name}\s*(\d\d?)(?:st|nd|rd|th)?[\s,]+(\d{{4}})", text)]
    found = set()
    for year, month, day in readings:
        with suppress(ValueError):
            found.add(date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day)))
    return found


def squashed(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
