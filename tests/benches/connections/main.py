"""What added servers cost at start, and how well the local model routes to them.

Usage: main.py LEVPRO [MODEL]      Routing is measured only if a model is given.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
PEER = HERE.parents[1] / "tests/connections/peer.py"
KNOWN = json.loads((HERE / "servers.json").read_text())
ROUTING_SET = (HERE.parent / "model/routing.jsonl").read_text().splitlines()
OTHER_TASKS = [json.loads(line)["task"] for line in ROUTING_SET[2::4]]
SUBJECTS = [
    "invoice", "playlist", "ticket", "recipe", "shipment", "contact", "bookmark", "flashcard", "lamp",
    "workout", "parcel", "podcast", "flight", "hotel", "tweet", "coupon", "domain", "container",
    "sensor", "payroll", "survey", "contract", "vehicle", "patient", "lesson",
]
VERBS = ["create", "list", "update", "delete", "search", "export"]
STARTS = 41


class Home:
    def __init__(self, root: Path, servers: dict[str, dict[str, str]]) -> None:
        self.root = root
        root.mkdir()
        entries = {}
        for name, tools in servers.items():
            (root / name).mkdir()
            (root / name / "tools.json").write_text(json.dumps(tools))
            entries[name] = {"command": sys.executable, "args": [str(PEER), str(root / name)]}
        if entries:
            self.levpro("servers", "import", "-", "--yes", given=json.dumps({"mcpServers": entries}))

    def levpro(self, *arguments: str, given: str = "") -> str:
        environment = {**os.environ, "HOME": str(self.root), "LEVPRO_HOME": str(self.root / "data")}
        command = [sys.argv[1], *arguments]
        return subprocess.run(command, input=given, env=environment, text=True, capture_output=True, check=True).stdout

    def start_ms(self) -> float:
        started = time.perf_counter()
        self.levpro("servers", "list")
        return (time.perf_counter() - started) * 1000


def thirty_servers() -> dict[str, dict[str, str]]:
    more = {f"{thing}s": {f"{verb}_{thing}": f"{verb.title()} a {thing}" for verb in VERBS} for thing in SUBJECTS}
    return {name: server["tools"] for name, server in KNOWN.items()} | more


def measure_start(scratch: Path) -> None:
    tools = {f"{verb}_{thing}": f"{verb.title()} a {thing}." for thing in SUBJECTS[:5] for verb in VERBS}
    homes = [Home(scratch / "none", {}), Home(scratch / "thirty", dict.fromkeys(thirty_servers(), tools))]
    rounds = [[home.start_ms() for home in homes] for _ in range(STARTS)]
    none, thirty = (statistics.median(times) for times in zip(*rounds))
    print(f"start: {none:.1f} ms with no added server, {thirty:.1f} ms with 30 of {len(tools)} tools each")


def measure_routing(home: Home, added: set[str]) -> None:
    wanted = {task: name for name, server in KNOWN.items() for task in server["tasks"]}
    tasks = [*wanted, *OTHER_TASKS]
    lines = home.levpro("route", "--json", "--model", sys.argv[2], "-", given="\n".join(tasks)).splitlines()
    routes = dict(zip(tasks, map(json.loads, lines), strict=True))
    missed = [task for task, name in wanted.items() if name not in routes[task]["servers"]]
    needless = [task for task in OTHER_TASKS if added & set(routes[task]["servers"])]
    first, *later = (route["ms"] for route in routes.values())
    print(
        f"routing among {len(added)} added servers: {len(wanted) - len(missed)} of {len(wanted)} found, "
        f"{len(needless)} of {len(OTHER_TASKS)} other tasks got one, first {first} ms, then {statistics.median(later)} ms"
    )
    for task in missed + needless:
        print(f"  {task} -> {routes[task]['servers']}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        measure_start(Path(scratch))
        for count in [5, 30] if len(sys.argv) > 2 else []:
            servers = dict(list(thirty_servers().items())[:count])
            measure_routing(Home(Path(scratch) / str(count), servers), set(servers))


if __name__ == "__main__":
    main()
