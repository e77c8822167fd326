"""Finds a public set, which is read in place and never copied into the project."""

import json
import os
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


def location(name: str, needed: str) -> Path:
    variable = f"{name.upper()}_DIR"
    folder = Path(os.environ.get(variable) or Path(__file__).resolve().parents[4] / "shared" / name)
    if not any(folder.glob(needed)):
        raise SystemExit(f"There is no {needed} in {folder}. Set {variable} to the folder that holds it.")
    return folder


def json_lines(name: str, file: str) -> list[dict[str, Any]]:
    with (location(name, file) / file).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def half_of(everything: list[T], half: str) -> list[T]:
    return everything[half == "report" :: 2]
