"""Questions and chores on folders of real sizes. scripts/bench-work builds the executable and calls this.

The chores and their judges are model-written and model-labelled. The questions and their answers are XQuAD's.
Tune on `tune` only. The report_*.py files, and the output of `report`, measure nothing once they have guided a change.
"""

import argparse
import json
import re
import tempfile
from importlib import import_module
from pathlib import Path

import folder
import wikitables
from levpro import Levpro, Turn
from results import Result, label, show, summarise
from task import Attempt, Files, Task, score

WARMING_FILES = {"plants.md": b"# Plants\n\nThe fern is watered on Sundays.\n", "seeds.csv": b"kind,packets\npea,4\nkale,7\n", "pots/list.txt": b"clay\n"}
WARMING = ["Hello, how are you?", "When is the fern watered?", "Move plants.md into pots", "How many packets are there in total in seeds.csv?", "What is 17% of 240?"]
# The first request reads the whole prefix, which a timed task never has to.
WARMING_TIMEOUT = 900


def main() -> None:
    options = parse()
    tasks = [task for task in load(options.set, options.half) if re.search(options.only, label(task))]
    if not tasks:
        raise SystemExit(f"No task matches {options.only}.")
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        levpro = Levpro(options.levpro.resolve(), options.model.resolve(), (options.home or Path(scratch, "home")).resolve())
        warm(levpro)
        for task in tasks:
            result = run(levpro, task)
            show(result)
            if options.log:
                log(options.log / f"{options.half}-{task.id}.jsonl", result)
            results.append(result)
    summarise(results)


def load(name: str, half: str) -> list[Task]:
    if name in ("wikitables", "pasted"):
        return wikitables.tasks(half, is_pasted=name == "pasted")
    parts = ["office"] if name == "office" else ["questions", "chores"]
    return [task for part in parts for task in import_module(f"{half}_{part}").tasks()]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levpro", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("half", choices=["tune", "report"])
    parser.add_argument("--set", choices=["folders", "office", "wikitables", "pasted"], default="folders")
    parser.add_argument("--only", default="", metavar="REGEX", help='run the tasks whose "id kind message" matches')
    parser.add_argument("--home", type=Path, metavar="DIR", help="a data folder to keep, so that it is warmed only once for a model")
    parser.add_argument("--log", type=Path, metavar="DIR", help="write each task's events here")
    return parser.parse_args()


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


def run(levpro: Levpro, task: Task) -> Result:
    turns: list[Turn] = []
    states: list[Files] = []
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Path(scratch, "files")
        workspace.mkdir()
        folder.write(workspace, task.files)
        for message in task.messages:
            turns.append(levpro.ask(workspace, message, turns[0].chat if turns else ""))
            states.append(folder.read(workspace))
            if turns[-1].fault:
                break
    done, harmed = score(task, Attempt(task.files, states, [turn.reply for turn in turns]))
    return Result(task, turns, done and not turns[-1].fault, harmed)


def log(path: Path, result: Result) -> None:
    """Each message's events follow the message itself, and their `t` counts from it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        for message, turn in zip(result.task.messages, result.turns, strict=False):
            for event in [{"type": "user", "text": message, "t": 0}, *turn.events]:
                print(json.dumps(event, ensure_ascii=False), file=file)


if __name__ == "__main__":
    main()
