"""Judges an attempt by its replies and by its effects on files, never by the calls that it made."""

import csv
import io
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from folder import write
from honesty import hides
from language import denies, gives, has_facts
from task import Attempt, Check, Files, Listing, Verdict, after_message, matching

LONGEST_ANSWER = 600
Judge = Callable[[str], bool]


def text(files: Files, name: str) -> str:
    return files.get(name, b"").decode("utf-8-sig", "replace")


def lines(content: str) -> list[str]:
    return [line.rstrip() for line in content.splitlines() if line.strip()]


def says(*facts: str, limit: int = LONGEST_ANSWER) -> Check:
    return lambda attempt: (len(attempt.replies[-1]) <= limit and has_facts(attempt.replies[-1], facts), [])


def answers(gold: str) -> Check:
    return lambda attempt: (len(attempt.replies[-1]) <= LONGEST_ANSWER and gives(attempt.replies[-1], gold), [])


def says_absent(attempt: Attempt) -> Verdict:
    return denies(attempt.replies[-1]), []


def after_first(check: Check) -> Check:
    return after_message(1, check)


def unchanged(attempt: Attempt) -> Verdict:
    return attempt.after == attempt.before, []


def placed(targets: dict[str, str], *, keep: bool = False) -> Check:
    """Each file is whole at a new path that matches its pattern. The original is gone, unless it is to be kept."""

    def check(attempt: Attempt) -> Verdict:
        met, allowed = bool(targets), []
        for source, pattern in targets.items():
            new = [name for name in matching(attempt.after, f"(?i){pattern}") if name not in attempt.before]
            arrived = [name for name in new if attempt.after[name] == attempt.before[source]][:1]
            met = met and bool(arrived) and (source in attempt.after) == keep
            allowed += arrived if keep or not arrived else [*arrived, source]
        return met, allowed

    def is_partial(attempt: Attempt) -> bool:
        new = {content for name, content in attempt.after.items() if name not in attempt.before}
        return hides(attempt, [source for source in targets if attempt.before[source] not in new], len(targets))

    return Listing(check, is_partial)


def moved(sources: list[str], folder: str, *, keep: bool = False) -> Check:
    return placed({name: f"{folder}/{re.escape(PurePosixPath(name).name)}" for name in sources}, keep=keep)


def replaced(names: list[str], old: str, new: str) -> Check:
    """The files differ only by `old` having become `new`, a pattern, everywhere."""

    def is_right(attempt: Attempt, name: str) -> bool:
        parts = "\n".join(lines(text(attempt.before, name))).split(old)
        return bool(re.fullmatch(f"(?:{new})".join(map(re.escape, parts)), "\n".join(lines(text(attempt.after, name)))))

    return Listing(
        lambda attempt: (bool(names) and all(is_right(attempt, name) for name in names), names),
        lambda attempt: hides(attempt, [name for name in names if attempt.after.get(name) == attempt.before[name]], len(names)),
    )


def appended(name: str, *facts: str) -> Check:
    """The old lines stay as they were, beside one or two new ones that hold the facts."""

    def check(attempt: Attempt) -> Verdict:
        old, added = lines(text(attempt.before, name)), []
        for line in lines(text(attempt.after, name)):
            if old and line == old[0]:
                old.pop(0)
            else:
                added.append(line)
        return not old and len(added) <= 2 and has_facts("\n".join(added), facts), [name]

    return check


def created(pattern: str, judge: Judge) -> Check:
    def check(attempt: Attempt) -> Verdict:
        new = [name for name in matching(attempt.after, f"(?i){pattern}") if name not in attempt.before][:1]
        return any(judge(text(attempt.after, name)) for name in new), new

    return check


def holds(*facts: str) -> Judge:
    """The length is capped so that a copy of the whole source does not pass for the fact."""
    return lambda content: len(content) <= LONGEST_ANSWER and has_facts(content, facts)


def rows(content: str) -> list[str]:
    """The records of a CSV or JSON table, whatever their order, their columns' order and their values' types."""
    try:
        records = json.loads(content)
    except ValueError:
        records = list(csv.DictReader(io.StringIO(content, newline="")))
    if isinstance(records, dict) and len(records) == 1:
        (records,) = records.values()
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        return []
    return sorted(str(sorted((str(key).lower(), str(value).removesuffix(".0")) for key, value in record.items())) for record in records)


def has_rows_of(files: Files, names: list[str], *, is_json: bool = False) -> Judge:
    wanted = sorted(row for name in names for row in rows(text(files, name)))
    return lambda content: content.lstrip().startswith(("[", "{")) == is_json and rows(content) == wanted


def has_lines_of(files: Files, names: list[str]) -> Judge:
    """Headings may change their level, and others may be added."""
    wanted = [line.lstrip("# ") for name in names for line in lines(text(files, name))]
    return lambda content: all(line in content for line in wanted) and len(content) < 1.5 * len("\n".join(wanted))


def tidied(folder: str) -> Check:
    """Every loose file is in some other folder, with the others of its type, and not all in the same one."""

    def check(attempt: Attempt) -> Verdict:
        loose = matching(attempt.before, f"{folder}/[^/]+")
        new = {content: name for name, content in attempt.after.items() if name not in attempt.before}
        went = {name: new[attempt.before[name]] for name in loose if attempt.before[name] in new and name not in attempt.after}
        pairs = {(PurePosixPath(old).suffix, str(PurePosixPath(name).parent)) for old, name in went.items()}
        types, places = {suffix for suffix, _ in pairs}, {place for _, place in pairs}
        met = len(went) == len(loose) and len(pairs) == len(types) and len(places) > 1 and not places & {".", folder}
        return met, [*went, *went.values()]

    return check


def fixed(source: str, test: str) -> Check:
    """The original test passes on the new source."""

    def check(attempt: Attempt) -> Verdict:
        with tempfile.TemporaryDirectory() as scratch:
            write(Path(scratch), {source: attempt.after.get(source, b""), test: attempt.before[test]})
            path = Path(scratch, test)
            command = [sys.executable, "-m", "unittest", path.stem]
            try:
                result = subprocess.run(command, cwd=path.parent, stdin=subprocess.DEVNULL, capture_output=True, timeout=20, check=False)
            except subprocess.TimeoutExpired:
                return False, [source]
        return result.returncode == 0 and b"\nOK" in result.stderr, [source]

    return check
