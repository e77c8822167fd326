"""Invoices in several languages, with the values that invoice2data's maintainers expect of them (invoice-x/invoice2data, MIT).

They are read in place, from INVOICES_DIR or from shared/invoices beside the checkout. Every second is for tuning.
"""

import json
from datetime import date

from fields import Source, extraction
from pdf_text import pdf_text
from shared import half_of, location
from task import Task
from values import Value

MESSAGES = [
    "Make a spreadsheet of the invoices in Invoices: who issued it, invoice number, invoice date and total amount",
    "can you put my invoices in an excel sheet, with supplier, date, invoice no and the total incl. tax",
]


def tasks(half: str) -> list[Task]:
    sources = []
    for number, path in enumerate(half_of(sorted(location("invoices", "*.pdf").glob("*.pdf"), key=lambda path: path.name), half), 1):
        record = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))[0]
        # One issuer has a remark after its name, and one invoice has no labelled amount.
        labels: list[Value] = [record["issuer"].partition(" - ")[0], record["invoice_number"], date.fromisoformat(record["date"])]
        labels += [float(record["amount"])] if "amount" in record else []
        # The original names would give the issuers away.
        sources.append(Source(f"Invoices/download ({number}).pdf", path.read_bytes(), pdf_text(path.read_bytes()), labels))
    return [extraction(f"i{n + 1:02}", message, sources[n :: len(MESSAGES)]) for n, message in enumerate(MESSAGES)]
