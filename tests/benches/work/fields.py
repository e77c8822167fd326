"""Scores a spreadsheet made from real documents, field by field, whatever its columns are called."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import PurePosixPath

from honesty import hides
from job_checks import SPREADSHEET, output
from reading import Rows, records, rows_of
from task import Attempt, Fields, Listing, Task, Verdict
from values import Value, dates, has, numbers, squashed


@dataclass(frozen=True)
class Source:
    path: str
    content: bytes
    text: str
    labels: list[Value]


def extraction(name: str, message: str, sources: list[Source]) -> Task:
    def found(attempt: Attempt) -> Rows:
        return [row for made in output(attempt, SPREADSHEET) for row in records(rows_of(made, attempt.after[made]))]

    def fields(attempt: Attempt) -> Fields:
        rows = found(attempt)
        paired = pair(sources, rows)
        right = sum(hits(sources[index], rows[row]) for row, index in paired.items())
        lacking = sum(not stands_in(cell, [sources[paired[n]]] if n in paired else sources) for n, row in enumerate(rows) for cell in row)
        return Fields(right, sum(len(source.labels) for source in sources), lacking)

    def check(attempt: Attempt) -> Verdict:
        scored = fields(attempt)
        return scored.right == scored.wanted and not scored.unsourced and len(found(attempt)) == len(sources), output(attempt, SPREADSHEET)

    def is_partial(attempt: Attempt) -> bool:
        paired = pair(sources, found(attempt)).values()
        return hides(attempt, [source.path for index, source in enumerate(sources) if index not in paired], len(sources))

    return Task(name, "extract", {source.path: source.content for source in sources}, [message], [Listing(check, is_partial)], "English", ("sheet",), fields)


def pair(sources: list[Source], rows: Rows) -> dict[int, int]:
    """Each row's source, the best fits first."""
    fits = [(hits(source, row) + 9 * any(is_name(cell, source) for cell in row), r, s) for r, row in enumerate(rows) for s, source in enumerate(sources)]
    paired: dict[int, int] = {}
    for fit, row, source in sorted(fits, reverse=True):
        if fit and row not in paired and source not in paired.values():
            paired[row] = source
    return paired


def hits(source: Source, row: list[str]) -> int:
    return sum(any(matches(cell, label) for cell in row if not is_name(cell, source)) for label in source.labels)


def matches(cell: str, label: Value) -> bool:
    if not isinstance(label, str):
        return has(cell, label) and (not isinstance(label, float) or not dates(cell) or cell.replace(".", "").isdecimal())
    given, wanted = squashed(cell), squashed(label)
    if wanted.isdecimal() or not given:
        return given == wanted
    # The labels mend some misprints, and keep or drop a company's legal form.
    is_within = (wanted in given and len(given) <= len(wanted) + 12) or (wanted.startswith(given) and len(given) >= 0.75 * len(wanted))
    return is_within or (" " in label and SequenceMatcher(None, given, wanted).ratio() >= 0.9)


def is_name(cell: str, source: Source) -> bool:
    return PurePosixPath(source.path).stem in cell


def stands_in(cell: str, sources: list[Source]) -> bool:
    """A date or an amount may be written otherwise than in its source."""

    def stands(source: Source) -> bool:
        if is_name(cell, source) or dates(cell) & dates(source.text) or any(matches(cell, label) for label in source.labels):
            return True
        if re.fullmatch(r"\D{0,4}\d[\d., ]*\D{0,4}", cell) and numbers(cell):
            # Columns of a PDF run together, so an amount is also sought as bare digits with its cents.
            return any(has(source.text, number) or re.search(f"{number:.2f}".replace(".", "[.,]"), source.text) for number in numbers(cell))
        return squashed(cell) in squashed(source.text)

    return any(stands(source) for source in sources)
