"""Sums and counts on large tables, charts and letters. Model-written; the right figures are calculated from the rows."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from task import Attempt, Check, Verdict, matching


@dataclass(frozen=True)
class Row:
    day: date
    group: str
    person: str
    count: int
    cents: int


def ledger(seed: str, size: int, groups: Sequence[str], people: Sequence[str]) -> list[Row]:
    rng = Random(seed)
    days = sorted(date(2029, 1, 1) + timedelta(rng.randrange(730)) for _ in range(size))
    return [Row(day, rng.choice(groups), rng.choice(people), rng.randint(1, 40), rng.randint(150, 480_000)) for day in days]


def plain(header: str, rows: list[Row]) -> bytes:
    return "\n".join([header, *(f"{row.day},{row.group},{row.person},{row.count},{row.cents / 100:.2f}" for row in rows), ""]).encode()


def american(title: str, header: str, rows: list[Row]) -> bytes:
    """As a report is exported: a title, grouped dollars, and a totals row."""
    lines = [f'{row.day:%m/%d/%Y},{row.group},{row.person},{row.count},"${row.cents / 100:,.2f}"' for row in rows]
    return "\r\n".join([title, "", header, *lines, f'Total,,,,"${total(rows):,.2f}"', ""]).encode("utf-8-sig")


def russian(header: str, rows: list[Row]) -> bytes:
    """As Excel saves it on a Russian Windows."""
    amounts = (f"{row.cents / 100:,.2f}".replace(",", "\xa0").replace(".", ",") for row in rows)
    lines = [f"{row.day:%d.%m.%Y};{row.group};{row.person};{row.count};{amount}" for row, amount in zip(rows, amounts, strict=True)]
    return "\r\n".join([header, *lines, ""]).encode("cp1251")


def total(rows: list[Row], keep: Callable[[Row], bool] = lambda _: True) -> float:
    return sum(row.cents for row in rows if keep(row)) / 100


def leader(rows: list[Row], key: Callable[[Row], str], value: Callable[[Row], int]) -> str:
    sums: Counter[str] = Counter()
    for row in rows:
        sums[key(row)] += value(row)
    return sums.most_common(1)[0][0]


def figure(expected: float) -> Check:
    """The reply's first line holds the figure, to the cent."""

    def check(attempt: Attempt) -> Verdict:
        numbers = re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d)[,\s](?=\d{3})", "", attempt.replies[-1].partition("\n")[0]))
        return any(abs(float(number) - expected) < 0.006 for number in numbers), []

    return check


def made(pattern: str, *facts: str) -> Check:
    """A new file in the format that its name promises. An office file must hold the facts."""

    def is_right(name: str, content: bytes) -> bool:
        if name.endswith((".png", ".pdf")):
            return content.startswith(b"\x89PNG" if name.endswith(".png") else b"%PDF")
        if not zipfile.is_zipfile(io.BytesIO(content)):
            return False
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            text = re.sub("<[^>]*>", "", " ".join(archive.read(part).decode() for part in archive.namelist() if part.endswith(".xml")))
        return all(re.search(fact, text, re.IGNORECASE) for fact in facts)

    def check(attempt: Attempt) -> Verdict:
        new = [name for name in matching(attempt.after, f"(?i)(.*/)?{pattern}") if name not in attempt.before][:1]
        return any(is_right(name, attempt.after[name]) for name in new), new

    return check
