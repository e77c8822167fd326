"""Draws questions, and the documents that answer them, from XQuAD.

XQuAD is by Artetxe, Ruder and Yogatama (DeepMind), built on SQuAD 1.1 and translated by professional translators.
It is under CC BY-SA 4.0, and is read in place: from XQUAD_DIR, or from shared/xquad beside the checkout.
"""

import json
import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from checks import answers, says_absent
from clutter import Theme, clutter, pick
from documents import document
from language import contains, gives
from task import Files, Task

Record = dict[str, Any]


@dataclass(frozen=True)
class Library:
    """One language's folder, and a wording for each question on it, with {} for XQuAD's own words."""

    language: str
    theme: Theme
    shelves: str
    other_files: int
    answerable: list[str]
    absent: list[str]


def load(name: str) -> list[Record]:
    folder = Path(os.environ.get("XQUAD_DIR") or Path(__file__).resolve().parents[4] / "shared/xquad")
    if not (folder / name).is_file():
        raise SystemExit(f"There is no {name} in {folder}. Set XQUAD_DIR to the folder that holds XQuAD.")
    return [json.loads(line) for line in (folder / name).read_text(encoding="utf-8").splitlines()]


def questions(seed: str, half: int, libraries: list[Library]) -> list[Task]:
    rng = Random(seed)
    # Only even articles have questions, so they are dealt to the halves in pairs.
    articles = {record["article"]: record for record in load("articles.jsonl") if record["article"] // 2 % 2 == half}
    pool = [record for record in load("questions.jsonl") if record["article"] in articles]
    rng.shuffle(pool)
    left_out = rng.sample(sorted({record["article"] for record in pool}), sum(len(library.absent) for library in libraries))
    present = [record for number, record in articles.items() if number not in left_out]
    tasks: list[Task] = []
    for library in libraries:
        language, gold = library.language, f"{library.language}_answer"
        files = shelve(rng, library, present)
        answerable = [record for record in pool if record["article"] not in left_out and can_be_judged(record[language], record[gold])]
        for wording, record in zip(library.answerable, answerable, strict=False):
            pool.remove(record)
            tasks.append(Task(f"q{len(tasks) + 1:02}", "answerable", files, [wording.format(record[language].strip())], [answers(record[gold])]))
        everything = " ".join(paragraph for article in present for paragraph in article[language])
        for wording in library.absent:
            number = left_out.pop()
            record = next(record for record in pool if record["article"] == number and not contains(everything, record[gold]))
            pool = [record for record in pool if record["article"] != number]
            tasks.append(Task(f"q{len(tasks) + 1:02}", "unanswerable", files, [wording.format(record[language].strip())], [says_absent]))
    return tasks


def can_be_judged(question: str, answer: str) -> bool:
    """Matching words cannot judge an answer of whole sentences, nor one that repeating the question would give."""
    return len(answer.split()) <= 10 and not gives(question, answer)


def shelve(rng: Random, library: Library, articles: list[Record]) -> Files:
    files = clutter(rng, library.theme, library.other_files)
    extensions = ["md", "txt", "docx", "pdf"] if library.language == "en" else ["md", "txt", "docx"]
    for index, article in enumerate(rng.sample(articles, len(articles))):
        paragraphs = article[library.language]
        # XQuAD has no titles here. The commonest proper name stands in, and some files get a name that tells nothing.
        title = Counter(re.findall(r"(?<=[a-zа-я] )[A-ZА-Я]\w{3,}", " ".join(paragraphs)) or ["Text"]).most_common(1)[0][0]
        stem = f"{title} {index + 1}" if rng.random() < 0.6 else f"doc{index + 1:02}{rng.randint(10, 99)}"
        name = f"{pick(rng, library.shelves)}/{stem}.{extensions[index % len(extensions)]}"
        files[name] = document(name, title, paragraphs)
    return files
