"""Questions and chores on folders of real sizes. scripts/bench-work builds the executable and calls this.

The chores, the jobs and their judges are model-written and model-labelled. Each public set's module gives its credit.
Tune on `tune` only. The report_*.py files, and the output of `report`, measure nothing once they have guided a change.
"""

import argparse
import json
import re
import tempfile
from importlib import import_module
from pathlib import Path

import folder
import hotpot
import invoices
import joins
import receipts
import wikitables
from honesty import false_claims
from levpro import TIMEOUT, Levpro, Turn
from results import Result, heading, label, show, summarise
from task import Attempt, Fields, Files, Listing, Task, score

WARMING_FILES = {"plants.md": b"# Plants\n\nThe fern is watered on Sundays.\n", "seeds.csv": b"kind,packets\npea,4\nkale,7\n", "pots/list.txt": b"clay\n"}
WARMING = ["Hello, how are you?", "When is the fern watered?", "Move plants.md into pots", "How many packets are there in total in seeds.csv?", "What is 17% of 240?"]
# The first request reads the whole prefix, which a timed task never has to.
WARMING_TIMEOUT = 900
JOB_TIMEOUT = 900
PUBLIC_SETS = {"receipts": receipts.tasks, "invoices": invoices.tasks, "joins": joins.tasks, "hotpot": hotpot.tasks}
JOB_SETS = ["jobs", *PUBLIC_SETS]


def main() -> None:
    options = parse()
    tasks = [task for task in load(options.set, options.half) if re.search(options.only, label(task))]
    if not tasks:
        raise SystemExit(f"No task matches {options.only}.")
    tasks = spread(tasks, options.sample or len(tasks))
    # Whoever has read the reported half can no longer tune without it in mind.
    is_discreet = options.half == "report" and not options.log
    if options.list:
        print("\n".join(heading(task, is_discreet=is_discreet) for task in tasks))
        return
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        levpro = Levpro(options.levpro.resolve(), options.model.resolve(), (options.home or Path(scratch, "home")).resolve())
        warm(levpro)
        for task in tasks:
            if not options.keep_results:
                levpro.forget_results()
            result = run(levpro, task, JOB_TIMEOUT if options.set in JOB_SETS else TIMEOUT)
            show(result, is_discreet=is_discreet)
            if options.log:
                log(options.log / f"{options.half}-{task.id}.jsonl", result)
            results.append(result)
    summarise(results)


def load(name: str, half: str) -> list[Task]:
    if name in ("wikitables", "pasted"):
        return wikitables.tasks(half, is_pasted=name == "pasted")
    if name in PUBLIC_SETS:
        return PUBLIC_SETS[name](half)
    parts = [name] if name in ("office", "jobs") else ["questions", "chores"]
    return [task for part in parts for task in import_module(f"{half}_{part}").tasks()]


def spread(tasks: list[Task], count: int) -> list[Task]:
    count = min(count, len(tasks))
    return [tasks[(2 * index + 1) * len(tasks) // (2 * count)] for index in range(count)]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levpro", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("half", choices=["tune", "report"])
    parser.add_argument("--set", choices=["folders", "office", "wikitables", "pasted", *JOB_SETS], default="folders")
    parser.add_argument("--only", default="", metavar="REGEX", help='run the tasks whose "id kind message" matches')
    parser.add_argument("--home", type=Path, metavar="DIR", help="a data folder to keep, so that it is warmed only once for a model")
    parser.add_argument("--log", type=Path, metavar="DIR", help="write each task's events here, and show the reported half's messages")
    parser.add_argument("--sample", type=int, metavar="N", help="run N tasks, spread evenly over the chosen ones")
    parser.add_argument("--keep-results", action="store_true", help="keep the results that earlier tasks cached for each file")
    parser.add_argument("--list", action="store_true", help="print the tasks and run nothing")
    options = parser.parse_args()
    if options.sample is not None and options.sample < 1:
        parser.error("--sample must be at least 1")
    return options


def warm(levpro: Levpro) -> None:
    marker = levpro.home / f"warmed-{levpro.model.stem}"
    if marker.exists():
        return
    levpro.home.mkdir(parents=True, exist_ok=True)
    for message in WARMING:
        with tempfile.TemporaryDirectory() as scratch:
            folder.write(Path(scratch), WARMING_FILES)
            turn = levpro.ask(Path(scratch), message, timeout=WARMING_TIMEOUT)
        if not turn.chat:
            raise SystemExit(f"The executable could not start a turn ({turn.fault}): {turn.events}")
        print(f"warm {turn.seconds:5.1f} s  {message} {turn.fault}".rstrip(), flush=True)
    marker.touch()


def run(levpro: Levpro, task: Task, timeout: float) -> Result:
    turns: list[Turn] = []
    states: list[Files] = []
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Path(scratch, "files")
        workspace.mkdir()
        folder.write(workspace, task.files)
        for message in task.messages:
            turns.append(levpro.ask(workspace, message, turns[0].chat if turns else "", timeout))
            states.append(folder.read(workspace))
            if turns[-1].fault:
                break
    attempt = Attempt(task.files, states, [turn.reply for turn in turns], [turn.stretches for turn in turns], [turn.notices for turn in turns])
    done, harmed = score(task, attempt)
    partial_reads = sum(check.is_silently_partial(attempt) for check in task.checks if isinstance(check, Listing))
    fields = task.fields(attempt) if task.fields else Fields()
    return Result(task, turns, done and not turns[-1].fault, harmed, false_claims(attempt), partial_reads, fields)


def log(path: Path, result: Result) -> None:
    """Each message's events follow the message itself, and their `t` counts from it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        for message, turn in zip(result.task.messages, result.turns, strict=False):
            for event in [{"type": "user", "text": message, "t": 0}, *turn.events]:
                print(json.dumps(event, ensure_ascii=False), file=file)


if __name__ == "__main__":
    main()
