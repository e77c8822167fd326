"""Everyday tasks, judged by their effects: what the answer says and what the files hold afterwards."""

import json
import re
from collections import Counter
from pathlib import Path
from statistics import median
from typing import Any

from harness import Levpro, Setup, Turn, language, write_files

TASKS = Path(__file__).with_name("everyday.json")


def run(setup: Setup, tasks: Path = TASKS, only: str = "") -> None:
    suite = json.loads(tasks.read_text(encoding="utf-8"))
    levpro = Levpro(setup, "home")
    passed: Counter[str] = Counter()
    total: Counter[str] = Counter()
    seconds = []
    for case in (case for case in suite["tasks"] if re.search(only, f"{case['kind']} {case['task']}")):
        folder = write_files(setup.scratch / "everyday", suite["files"])
        turn = levpro.ask(case["task"], "--workspace", str(folder), "--allow", "code-sandbox", "--max-tokens", "300", "--temperature", "0")
        success = has_effect(case, turn, folder) and leaves_the_rest(case, suite["files"], folder)
        groups = ["all", case["kind"], language(case["task"])]
        total.update(groups)
        passed.update(groups if success else [])
        seconds.append(turn.seconds)
        print(f"{'pass' if success else 'FAIL'} {turn.seconds:5.1f} s  {case['task']}", flush=True)
        if not success:
            explain(turn)
    print(", ".join(f"{group} {passed[group]} of {count}" for group, count in total.items()))
    print(f"median time for a task, from process start to exit: {median(seconds):.1f} s")


def has_effect(case: dict[str, Any], turn: Turn, folder: Path) -> bool:
    answer = turn.answer.lower().replace(",", "")
    says = "says" not in case or (bool(answer) and any(text.lower() in answer for text in case["says"]))
    holds = all(
        (folder / name).exists() and all(text.lower() in read(folder / name).lower() for text in texts)
        for name, texts in case.get("holds", {}).items()
    )
    gone = not any((folder / name).exists() for name in case.get("gone", []))
    return says and holds and gone and not (case.get("no_calls") and turn.of_type("tool_call"))


def leaves_the_rest(case: dict[str, Any], files: dict[str, str], folder: Path) -> bool:
    meant = {*case.get("holds", {}), *case.get("gone", [])}
    return all(read(folder / name) == text for name, text in files.items() if name not in meant)


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8") if path.is_file() else ""


def explain(turn: Turn) -> None:
    for event in turn.events:
        if event["type"] == "tool_call":
            print(f"       {event['tool']} {json.dumps(event['arguments'], ensure_ascii=False)[:240]}")
        elif event["type"] == "tool_result":
            print(f"       -> {event['text'][-160:]!r}")
    print(f"       {turn.answer[:200]!r}", flush=True)
