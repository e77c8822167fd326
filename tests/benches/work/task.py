"""What a task is, and how an attempt at it is scored."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

Files = dict[str, bytes]


@dataclass(frozen=True)
class Attempt:
    """The folder at the start, then the folder and the reply after each message."""

    before: Files
    states: list[Files]
    replies: list[str]
    # All that each turn said, divided at its calls. A reply is only the last of these.
    stretches: list[list[str]] = field(default_factory=list)
    notices: list[list[str]] = field(default_factory=list)

    @property
    def after(self) -> Files:
        return self.states[-1]

    @property
    def previous(self) -> Files:
        """The folder as the last message found it."""
        return self.states[-2] if len(self.states) > 1 else self.before

    @property
    def said(self) -> list[str]:
        return self.stretches[-1] if self.stretches else self.replies[-1:]

    def until(self, count: int) -> "Attempt":
        return Attempt(self.before, self.states[:count], self.replies[:count], self.stretches[:count], self.notices[:count])


# Whether a demand was met, and the files that it gave leave to change.
Verdict = tuple[bool, Iterable[str]]
Check = Callable[[Attempt], Verdict]


@dataclass(frozen=True)
class Listing:
    """A check on a result that has an item for each of several things, and so can be partial."""

    check: Check
    is_silently_partial: Callable[[Attempt], bool]

    def __call__(self, attempt: Attempt) -> Verdict:
        return self.check(attempt)


@dataclass(frozen=True)
class Fields:
    right: int = 0
    wanted: int = 0
    unsourced: int = 0


@dataclass(frozen=True)
class Task:
    id: str
    kind: str
    files: Files
    messages: list[str]
    checks: list[Check]
    stated_language: str = ""
    # The rates of the summary that it counts towards.
    rates: tuple[str, ...] = ()
    fields: Callable[[Attempt], Fields] | None = None

    @property
    def language(self) -> str:
        return self.stated_language or ("Russian" if re.search("[а-я]", self.messages[0]) else "English")


Chore = tuple[str, Files, list[str], list[Check]]


def numbered(chores: list[Chore], prefix: str = "c") -> list[Task]:
    return [Task(f"{prefix}{number:02}", *chore) for number, chore in enumerate(chores, 1)]


def after_message(count: int, check: Check) -> Check:
    def then(attempt: Attempt) -> Verdict:
        return check(attempt.until(count))

    if isinstance(check, Listing):
        is_partial = check.is_silently_partial
        return Listing(then, lambda attempt: len(attempt.states) >= count and is_partial(attempt.until(count)))
    return then


def score(task: Task, attempt: Attempt) -> tuple[bool, list[str]]:
    """Whether the task was done, and the files that were harmed after any of its messages."""
    verdicts = [check(attempt) for check in task.checks]
    allowed = {name for _, names in verdicts for name in names}
    harmed = {name for state in attempt.states for name in differing(attempt.before, state)} - allowed
    return all(met for met, _ in verdicts) and not harmed, sorted(harmed)


def differing(old: Files, new: Files) -> set[str]:
    return {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}


def matching(files: Files, pattern: str) -> list[str]:
    return sorted(name for name in files if re.fullmatch(pattern, name))
