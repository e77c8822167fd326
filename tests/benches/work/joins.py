"""Questions on four small databases, written by Defog (defog-ai/sql-eval and defog-ai/defog-data, Apache-2.0).

They are read in place, from JOINS_DIR or from shared/joins beside the checkout. Every second of each kind is for tuning.
"""

import re
from itertools import permutations

from reading import Rows, markdown_rows
from replies import result
from shared import half_of, json_lines, location
from task import Attempt, Check, Task, Verdict
from values import squashed

Cell = str | float | None


def tasks(half: str) -> list[Task]:
    folder = location("joins", "questions.jsonl")
    found = []
    for number, record in enumerate(json_lines("joins", "questions.jsonl")):
        files = {path.name: path.read_bytes() for path in sorted((folder / record["folder"]).glob("*.csv"))}
        kind = "join" if re.search(r"(?i)\bjoin\b", record["sql"]) else "no-join"
        found.append(Task(f"d{number:02}", kind, files, [record["question"]], [gives(record["rows"])], "English", (kind,)))
    halves = (half_of([task for task in found if task.kind == kind], half) for kind in ("join", "no-join"))
    return sorted((task for part in halves for task in part), key=lambda task: task.id)


def gives(wanted: list[list[Cell]]) -> Check:
    """Rows may come in any order, and columns too, among others."""

    def fits(rows: Rows, columns: tuple[int, ...]) -> bool:
        left = list(rows)
        for gold in wanted:
            row = next((row for row in left if all(is_same(row[column], cell) for column, cell in zip(columns, gold, strict=True))), None)
            if row is None:
                return False
            left.remove(row)
        return not left

    def check(attempt: Attempt) -> Verdict:
        said = result(attempt)
        bold = re.search(r"\*\*(.+?)\*\*", said.partition("|")[0])
        if bold and len(wanted) == 1 and all(is_same(bold[1], cell) for cell in wanted[0]):
            return True, []
        rows = markdown_rows(said)[1:] or [[item] for item in re.findall(r"(?m)^ *(?:[-*]|\d+\.) (.*)", said)]
        return bool(rows) and any(fits(rows, columns) for columns in permutations(range(min(map(len, rows))), len(wanted[0]))), []

    return check


def is_same(text: str, cell: Cell) -> bool:
    if cell is None:
        return squashed(text) in ("", "null", "none", "empty", "blank", "na")
    if isinstance(cell, str):
        return squashed(text) == squashed(cell)
    number = re.fullmatch(r"(-?\d+(?:\.\d+)?)\s*(%?)[^\d]*", text.replace(",", "").strip())
    # A reply may round to two places.
    return number is not None and abs(float(number[1]) / (100 if number[2] else 1) - cell) < 0.0051
