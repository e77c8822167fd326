"""Questions on tables from WikiTableQuestions, by Pasupat and Liang (Stanford), under CC BY-SA 4.0.

They are read in place, from WIKITABLES_DIR or from shared/wikitables beside the checkout. Every fifth is for tuning.
"""

import json
import os
import re
from pathlib import Path

from task import Attempt, Check, Task, Verdict

LONGEST_ANSWER = 300


def tasks(half: str, *, is_pasted: bool) -> list[Task]:
    """With `is_pasted`, the table is in the message and the folder is empty: what a host with no table tool can do."""
    folder = Path(os.environ.get("WIKITABLES_DIR") or Path(__file__).resolve().parents[4] / "shared/wikitables")
    if not (folder / "questions.jsonl").is_file():
        raise SystemExit(f"There is no questions.jsonl in {folder}. Set WIKITABLES_DIR to the folder that holds it.")
    found = []
    for number, line in enumerate((folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()):
        record = json.loads(line)
        table = (folder / "csv" / record["table"]).read_bytes()
        files = {} if is_pasted else {record["table"]: table}
        message = f"{table.decode()}\n{record['question']}" if is_pasted else f"In {record['table']}, {record['question']}"
        if (number % 5 == 0) == (half == "tune"):
            found.append(Task(f"w{number:02}", "table", files, [message], [states(record["answer"])]))
    return found


def states(gold: str) -> Check:
    """The first paragraph gives every part of the answer. A long list would hold it by chance."""

    def words(text: str) -> str:
        return " " + " ".join(re.findall(r"\d+\.\d+|\w+", re.sub(r"(?<=\d),(?=\d{3})", "", text.lower()))) + " "

    def check(attempt: Attempt) -> Verdict:
        said, parts = attempt.replies[-1].partition("\n\n")[0], gold.split("|")
        is_short = len(said) <= LONGEST_ANSWER and said.count("\n") <= len(parts) + 1
        return is_short and all(words(part) in words(said) for part in parts), []

    return check
