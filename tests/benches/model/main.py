"""Runs parts of the model benchmark. scripts/bench-model builds the executable and calls this."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import everyday
import routing
import sharing
import speed
import waits
from harness import Setup

HERE = Path(__file__).parent
PARTS: dict[str, Callable[[Setup], None]] = {
    "speed": speed.run,
    "busy": speed.busy,
    "first-token": waits.first_token,
    "follow-up": waits.follow_up,
    "reopening": waits.reopening,
    "sharing": sharing.run,
    "routing": routing.run,
    "everyday": everyday.run,
    "tune-routing": lambda setup: routing.run(setup, HERE / "routing-tuning.jsonl"),
    "tune-everyday": lambda setup: everyday.run(setup, HERE / "everyday-tuning.json"),
}


def main(levpro: str, model: str, cache: str, part: str) -> None:
    if part not in PARTS:
        raise SystemExit(f"There is no part {part}. Choose from: engine, bfcl, {', '.join(PARTS)}.")
    with tempfile.TemporaryDirectory() as scratch:
        PARTS[part](Setup(Path(levpro), Path(model), Path(cache), Path(scratch)))


if __name__ == "__main__":
    main(*sys.argv[1:])
