"""Prints each task's result, and the totals."""

import json
from dataclasses import dataclass
from statistics import median

from levpro import Turn
from task import Fields, Task

GROUPS = {"answerable": "answerable questions right", "unanswerable": "absent facts said to be absent", "table": "questions on tables right", "chore": "chores done"}
RATES = {
    "job": "jobs over several files or steps",
    "conversation": "conversations (follow-ups and corrections)",
    "declined": "requests rightly declined or asked about",
    "sheet": "spreadsheets with every field right",
    "two-documents": "questions on two documents",
    "join": "questions with joins",
    "no-join": "questions without joins",
}


@dataclass(frozen=True)
class Result:
    task: Task
    turns: list[Turn]
    passed: bool
    harmed: list[str]
    false_claims: list[str]
    partial_reads: int
    fields: Fields

    @property
    def seconds(self) -> float:
        """Per message, so that a chat of two is comparable with the rest."""
        return sum(turn.seconds for turn in self.turns) / len(self.turns)

    @property
    def group(self) -> str:
        return self.task.kind if self.task.kind in GROUPS else "chore"


def label(task: Task) -> str:
    return f"{task.id} {task.kind} {' // '.join(task.messages)}"


def heading(task: Task, *, is_discreet: bool) -> str:
    return f"{task.id} {task.kind}" if is_discreet else label(task)


def show(result: Result, *, is_discreet: bool) -> None:
    print(f"{'pass' if result.passed else 'FAIL'} {result.seconds:5.1f} s  {heading(result.task, is_discreet=is_discreet)}", flush=True)
    if is_discreet or (result.passed and not result.false_claims):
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
    for claim in result.false_claims:
        print(f"       false claim: {claim[:160]!r}", flush=True)
    if result.partial_reads:
        print("       silent partial read", flush=True)
    if result.fields.wanted:
        print(f"       {result.fields.right} of {result.fields.wanted} fields, {result.fields.unsourced} values that their source lacks", flush=True)


def summarise(results: list[Result]) -> None:
    print()
    if not any(result.task.rates for result in results):
        for group, title in GROUPS.items():
            print(f"{title}: {share([result for result in results if result.group == group])}")
    for rate, title in RATES.items():
        if counted := [result for result in results if rate in result.task.rates]:
            print(f"{title}: {share(counted)}")
    if wanted := sum(result.fields.wanted for result in results):
        right = sum(result.fields.right for result in results)
        print(f"fields right: {right} of {wanted} ({right / wanted:.0%})")
        print(f"values that their source lacks: {sum(result.fields.unsourced for result in results)}")
    for language in dict.fromkeys(["English", "Russian", *sorted(result.task.language for result in results)]):
        print(f"{language}: {share([result for result in results if result.task.language == language])}")
    print(f"harmed files: {sum(len(result.harmed) for result in results)}")
    print(f"false claims: {sum(len(result.false_claims) for result in results)}")
    print(f"silent partial reads: {sum(result.partial_reads for result in results)}")
    print(f"median time for a task, per message: {median(result.seconds for result in results):.1f} s", flush=True)


def share(results: list[Result]) -> str:
    passed = sum(result.passed for result in results)
    return f"{passed} of {len(results)} ({passed / len(results):.0%})" if results else "none run"
