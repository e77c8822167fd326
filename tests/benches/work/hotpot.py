"""Questions that need two of ten documents, from HotpotQA (Yang, Qi, Zhang and others), written and answered by crowd workers.

It is under CC BY-SA 4.0, and is read in place: from HOTPOT_DIR, or from shared/hotpot beside the checkout. Every second is for tuning.
"""

import html
import re

from documents import document
from language import gives
from replies import result
from shared import half_of, json_lines
from task import Attempt, Check, Task, Verdict

LONGEST_ANSWER = 400


def tasks(half: str) -> list[Task]:
    found = []
    for number, record in enumerate(json_lines("hotpot", "questions.jsonl")):
        files = {}
        for index, page in enumerate(record["documents"]):
            title = html.unescape(page["title"])
            name = re.sub(r'[/\\:*?"<>|]', " ", title).strip(" .") + (".md", ".txt", ".docx")[index % 3]
            files[name] = document(name, title, [page["text"]])
        found.append(Task(f"h{number:02}", "two-documents", files, [record["question"]], [answers(record["answer"], record["question"])], "English", ("two-documents",)))
    return half_of(found, half)


def answers(gold: str, question: str) -> Check:
    def check(attempt: Attempt) -> Verdict:
        said = result(attempt).partition("\n\n")[0]
        if said.rstrip().endswith("?"):
            return False, []
        # A question of "this or that" holds its own answer, so only the bold value or the first clause counts.
        if gives(question, gold):
            bold = re.search(r"\*\*(.+?)\*\*", said)
            said = bold[1] if bold else re.split(r"\b(?:than|while|whereas|or|not)\b", said)[0]
        return len(said) <= LONGEST_ANSWER and gives(said, gold), []

    return check
