"""Prints each task's result, and the totals."""

import json
from dataclasses import dataclass
from statistics import median

from levpro import Turn
from task import Task

GROUPS = {"answerable": "answerable questions right", "unanswerable": "absent facts said to be absent", "table": "questions on tables right", "chore": "chores done"}


@dataclass(frozen=True)
class Result:
    task: Task
    turns: list[Turn]
    passed: bool
    harmed: list[str]

    @property
    def seconds(self) -> float:
        """Per message, so that a chat of two is comparable with the rest."""
        return sum(turn.seconds for turn in self.turns) / len(self.turns)

    @property
    def group(self) -> str:
        return self.task.kind if self.task.kind in GROUPS else "chore"


def label(task: Task) -> str:
    return f"{task.id} {task.kind} {' // '.join(task.messages)}"


def show(result: Result) -> None:
    print(f"{'pass' if result.passed else 'FAIL'} {result.seconds:5.1f} s  {label(result.task)}", flush=True)
    if result.passed:
        return
    for turn in result.turns:
        for event in turn.events:
            if event["type"] == "tool_call":
                print(f"       {event['tool']} {json.dumps(event['arguments'], ensure_ascii=False)[:240]}")
            elif event["type"] == "tool_result":
                print(f"       -> {event['text'][:160]!r}")
            elif event["type"] in ("notice", "error"):
                print(f"       {event['type']}: {event['message'][:160]}")
        print(f"       {turn.reply[:300]!r} ({len(turn.reply)} characters) {turn.fault}".rstrip(), flush=True)
    if result.harmed:
        print(f"       harmed {len(result.harmed)}: {', '.join(result.harmed[:5])}", flush=True)


def summarise(results: list[Result]) -> None:
    print()
    for group, title in GROUPS.items():
        print(f"{title}: {share([result for result in results if result.group == group])}")
    for language in ("English", "Russian"):
        print(f"{language}: {share([result for result in results if result.task.language == language])}")
    print(f"harmed files: {sum(len(result.harmed) for result in results)}")
    print(f"median time for a task, per message: {median(result.seconds for result in results):.1f} s", flush=True)


def share(results: list[Result]) -> str:
    passed = sum(result.passed for result in results)
    return f"{passed} of {len(results)} ({passed / len(results):.0%})" if results else "none run"
