"""Makes the subjects of jobs: documents of one kind in differing layouts, statements, minutes and contracts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from random import Random

from clutter import Theme, clutter, sentence
from documents import document, table, xlsx
from task import Files
from values import Value

ENGLISH_MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December"
RUSSIAN_MONTHS = "января|февраля|марта|апреля|мая|июня|июля|августа|сентября|октября|ноября|декабря"
GERMAN_MONTHS = "Januar|Februar|März|April|Mai|Juni|Juli|August|September|Oktober|November|Dezember"
SPANISH_MONTHS = "enero|febrero|marzo|abril|mayo|junio|julio|agosto|septiembre|octubre|noviembre|diciembre"


@dataclass(frozen=True)
class Paper:
    """A bill, an order, an application or a report."""

    path: str
    who: str
    key: str  # The word of `who` that any spelling of it keeps.
    tag: str
    number: str
    day: date
    amount: float

    def values(self, fields: str) -> list[Value]:
        return [getattr(self, field) for field in fields.split()]


@dataclass(frozen=True)
class Style:
    """How one language's documents are written. Fields list their choices with `|` between them."""

    dates: str  # With {d}, {m}, {y} and {month}.
    months: str
    marks: str  # What groups thousands, and what starts the cents.
    small_print: str

    def money(self, amount: float) -> str:
        return f"{amount:,.2f}".translate(str.maketrans(",.", self.marks)).removesuffix(f"{self.marks[1]}00")

    def day(self, day: date, index: int) -> str:
        forms = self.dates.split("|")
        return forms[index % len(forms)].format(d=day.day, m=day.month, y=day.year, month=self.months and self.months.split("|")[day.month - 1])


class Desk:
    """A folder being filled. Its random values depend on the seed and on the order of the calls."""

    def __init__(self, seed: str, language: str, theme: Theme, style: Style) -> None:
        self.seed, self.language, self.theme, self.style = seed, language, theme, style
        self.rng = Random(seed)
        self.files: Files = {}
        self.untidy: dict[int, Files] = {}

    def among(self, count: int) -> Files:
        """The subjects, with clutter up to `count` files."""
        if count not in self.untidy:
            self.untidy[count] = clutter(Random(f"{self.seed} {count}"), self.theme, max(count - len(self.files), 12)) | self.files
        return self.untidy[count]

    def write(self, path: str, text: str) -> None:
        """The first line is the title, and each other is a paragraph."""
        title, *paragraphs = text.split("\n")
        self.files[path] = document(path, title, paragraphs)

    def table(self, path: str, header: str, rows: Sequence[Sequence[object]]) -> None:
        self.files[path] = xlsx([header.split(","), *rows]) if path.endswith(".xlsx") else table(header, rows)

    def unreadable(self, path: str) -> str:
        self.files[path] = (b"%PDF-1.4\n" if path.endswith(".pdf") else b"PK\x03\x04") + self.rng.randbytes(3000)
        return path

    def papers(self, folder: str, layouts: list[str], amounts: tuple[int, int], listed: str, padding: str = "") -> list[Paper]:
        """`listed` has "file;who;tag;month" for each paper, with a star before the key word of who.

        Papers that are not bills have their own `padding` in place of the small print, and whole amounts.
        """
        found = []
        for index, entry in enumerate(listed.split("|")):
            name, who, tag, month = entry.split(";")
            amount = self.rng.randint(*amounts) + (self.rng.randint(11, 98) / 100 if not padding else 0)
            # No day is under 13, so none can be taken for a month.
            day = date(self.theme.year, int(month), self.rng.randint(13, 28))
            key = re.split("[* »,]", who.partition("*")[2])[0]
            paper = Paper(f"{folder}/{name}", who.replace("*", ""), key, tag, str(self.rng.randint(60_000, 99_999)), day, round(amount, 2))
            net, money = round(amount / 1.2, 2), self.style.money
            text = layouts[index % len(layouts)].format(
                who=paper.who, tag=tag, no=paper.number, date=self.style.day(day, index), sum=money(amount), net=money(net), tax=money(amount - net),
                due=self.style.day(date(day.year, day.month + 1, day.day), index),
            )
            spare = (padding or self.style.small_print).split("|")
            self.rng.shuffle(spare)
            while spare and len(text.split()) < 85:
                text += f"\n{spare.pop()}"
            self.write(paper.path, text)
            found.append(paper)
        return found

    def statement(self, path: str, header: str, paid: dict[Paper, str], others: str) -> None:
        """Each paid bill appears under the bank's own spelling of its sender, among other payments."""
        rows = [(date(bill.day.year, bill.day.month + 1, bill.day.day - 10), payee, -bill.amount) for bill, payee in paid.items()]
        rows += [(date(self.theme.year, self.rng.randint(2, 6), self.rng.randint(1, 28)), payee, -self.rng.randint(500, 90_000) / 100) for payee in others.split("|") * 2]
        self.table(path, header, sorted(rows))

    def minutes(self, path: str, title: str, words: int, remarks: list[str], *, per_paragraph: int = 4) -> None:
        """The remarks are spread from the start to the end of the talk."""
        paragraphs: list[str] = []
        while words > 0:
            paragraphs.append(" ".join(sentence(self.rng, self.theme) for _ in range(per_paragraph)))
            words -= len(paragraphs[-1].split())
        for index, remark in enumerate(remarks):
            paragraphs[1 + index * (len(paragraphs) - 2) // (len(remarks) - 1)] += f" {remark}"
        self.files[path] = document(path, title, paragraphs)

    def contracts(self, old: str, new: str, title: str, clauses: list[str]) -> None:
        """A clause that differs is "old>new", with a side empty if it was added or dropped, which renumbers the rest."""
        for path, side in ((old, 0), (new, -1)):
            kept = [text for clause in clauses if (text := clause.split(">")[side])]
            self.files[path] = document(path, title, [f"{number}. {text}" for number, text in enumerate(kept, 1)])


def over(papers: Sequence[Paper], count: int) -> tuple[int, list[Paper]]:
    """A whole amount, and the `count` papers that exceed it."""
    ranked = sorted(papers, key=lambda paper: -paper.amount)
    return int((ranked[count - 1].amount + ranked[count].amount) / 2), ranked[:count]
