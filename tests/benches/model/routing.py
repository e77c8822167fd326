"""How often routing finds the servers that a task needs, and how long it takes."""

import json
import shutil
from pathlib import Path
from statistics import median

from harness import Event, Levpro, Setup, language

TASKS = Path(__file__).with_name("routing.jsonl")


def run(setup: Setup, tasks: Path = TASKS) -> None:
    cases = [json.loads(line) for line in tasks.read_text(encoding="utf-8").splitlines()]
    routes = route(Levpro(setup, "home"), [case["task"] for case in cases])
    for case, found in zip(cases, routes, strict=True):
        if set(found["servers"]) != set(case["servers"]):
            print(f"     wanted {case['servers']}, got {found['servers']}: {case['task']}")
    for group in ("all", "English", "Russian"):
        rows = [(set(case["servers"]), found) for case, found in zip(cases, routes, strict=True) if group in ("all", language(case["task"]))]
        needed = sum(len(wanted) for wanted, _ in rows)
        hits = sum(len(wanted & set(found["servers"])) for wanted, found in rows)
        exact = sum(wanted == set(found["servers"]) for wanted, found in rows)
        milliseconds = median(found["ms"] for _, found in rows)
        print(f"{group}: found {hits} of {needed} servers, {exact} of {len(rows)} sets exact, median {milliseconds:.0f} ms")


def route(levpro: Levpro, tasks: list[str]) -> list[Event]:
    """Warm: a first task, which is not counted, has the model read the router's examples."""
    shutil.rmtree(levpro.home / "cache/routes", ignore_errors=True)
    lines = levpro.run("route", "--json", "--model", str(levpro.setup.model), "-", text="\n".join(["Warm up", *tasks]))
    return [json.loads(line) for line in lines.splitlines()[1:]]
