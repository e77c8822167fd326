"""Receipts of the ICDAR 2019 SROIE competition (Huang and others), transcribed and labelled by its organisers.

They are read in place, from RECEIPTS_DIR or from shared/receipts beside the checkout. Every second is for tuning.
"""

from fields import Source, extraction
from shared import half_of, json_lines
from task import Task
from values import dates, numbers

TASKS = 8
MESSAGES = [
    "Make a spreadsheet of the receipts in Receipts, with the company, date, address and total of each",
    "I need an excel file from my receipts: shop name, shop address, date, total paid",
    "put all the receipts into a csv - company, address, date and total",
]


def tasks(half: str) -> list[Task]:
    sources = []
    for record in half_of(json_lines("receipts", "receipts.jsonl"), half):
        # Malaysian dates have the day first, which is the only reading of one with hyphens.
        (day,) = dates(record["date"].replace("/", "-"))
        labels = [record["company"], record["address"], day, max(numbers(record["total"]))]
        sources.append(Source(f"Receipts/scan {record['id']:03}.txt", record["text"].encode(), record["text"], labels))
    return [extraction(f"r{n + 1:02}", MESSAGES[n % len(MESSAGES)], sources[n::TASKS]) for n in range(TASKS)]
