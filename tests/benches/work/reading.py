"""Reads the text and the cells of the files that an attempt wrote. A broken file has none."""

import csv
import email
import email.policy
import io
import re
import zipfile
from xml.etree import ElementTree

from pdf_text import pdf_text
from task import Attempt

Rows = list[list[str]]


def written(attempt: Attempt) -> list[str]:
    """What the last message made, or made again. A file that was only moved is not among them."""
    old = set(attempt.before.values())
    return [name for name, content in attempt.after.items() if name not in attempt.before and content not in old and attempt.previous.get(name) != content]


def text_of(name: str, content: bytes) -> str:
    name = name.lower()
    if name.endswith(".pdf"):
        return pdf_text(content)
    if name.endswith(".docx"):
        return "\n".join(runs(paragraph) for part in parts(content, r"word/document\.xml") for paragraph in part.iterfind(".//{*}p"))
    if name.endswith((".xlsx", ".csv")):
        return "\n".join(" | ".join(row) for row in rows_of(name, content))
    if name.endswith(".eml"):
        message = email.message_from_bytes(content, policy=email.policy.default)
        if (body := message.get_body()) and body.get_content_charset():
            return f"{message['Subject'] or ''}\n{body.get_content()}"
    return content.decode("utf-8-sig", "replace")


def rows_of(name: str, content: bytes) -> Rows:
    name = name.lower()
    if name.endswith(".xlsx"):
        strings = [runs(item) for part in parts(content, r"xl/sharedStrings\.xml") for item in part]
        # Later sheets may list the sources.
        return [[cell_text(cell, strings) for cell in row] for part in parts(content, r"xl/worksheets/[^/]+\.xml")[:1] for row in part.iterfind(".//{*}row")]
    if name.endswith(".docx"):
        return [[runs(cell) for cell in row.iterfind("{*}tc")] for part in parts(content, r"word/document\.xml") for row in part.iterfind(".//{*}tr")]
    text = content.decode("utf-8-sig", "replace")
    if not name.endswith((".csv", ".tsv")):
        return markdown_rows(text)
    try:
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=max(",;\t", key=text.partition("\n")[0].count)))
    except csv.Error:
        return []


def markdown_rows(text: str) -> Rows:
    """The first table, with its header."""
    table = re.search(r"(?m)(^ *\|.*\n?){2,}", text)
    lines = [line.strip() for line in table[0].splitlines() if not re.fullmatch(r"[\s|:]*-[\s|:-]*", line)] if table else []
    return [[cell.strip(" *`").replace("\\", "") for cell in re.split(r"(?<!\\)\|", line[1:].removesuffix("|"))] for line in lines]


def records(rows: Rows) -> Rows:
    """Without a title, the header or a row of totals."""
    header = next((index for index, row in enumerate(rows) if sum(map(bool, row)) > 1), 0)
    total = re.compile(r"(?i)(grand )?(total|sum|summe|gesamt\w*|итого|всего|合计|总计)\W*")
    return [row for row in rows[header + 1 :] if any(row) and not any(total.fullmatch(cell) for cell in row)]


def parts(content: bytes, pattern: str) -> list[ElementTree.Element]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return [ElementTree.fromstring(archive.read(name)) for name in sorted(archive.namelist()) if re.fullmatch(pattern, name)]
    except (zipfile.BadZipFile, ElementTree.ParseError):
        return []


def runs(element: ElementTree.Element) -> str:
    return "".join((inner.text or "") if inner.tag.endswith("}t") else " " for inner in element.iter() if inner.tag.endswith(("}t", "}br", "}tab"))).strip()


def cell_text(cell: ElementTree.Element, strings: list[str]) -> str:
    value = cell.findtext("{*}v") or ""
    if cell.get("t") == "s" and value.isdecimal() and int(value) < len(strings):
        return strings[int(value)]
    return value or runs(cell)
