"""Turns a job's messages, each followed by its checks, into a task."""

from dataclasses import replace

from papers import Desk
from task import Check, Task, after_message

SIZES = [60, 120, 75, 300, 90, 180]


def job(kind: str, desk: Desk, *steps: str | Check) -> tuple[Desk, Task]:
    """In a kind, `+` joins the operations of one message and `,` those of the next."""
    messages: list[str] = []
    checks = []
    for step in steps:
        if isinstance(step, str):
            messages.append(step)
        else:
            checks.append(after_message(len(messages), step))
    rate = "conversation" if len(messages) > 1 else "declined" if kind in ("missing", "ambiguous") else "job"
    also = {"two-documents": ("two-documents",), "join": ("join",)}.get(kind, ())
    return desk, Task("", kind, {}, messages, checks, desk.language, (rate, *also))


def in_folders(jobs: list[tuple[Desk, Task]]) -> list[Task]:
    """The same subjects lie in folders of differing sizes. A desk with few of them always gets the smallest."""
    return [
        replace(task, id=f"j{index + 1:02}", files=desk.among(SIZES[index % len(SIZES)] if len(desk.files) > 20 else 40))
        for index, (desk, task) in enumerate(jobs)
    ]
