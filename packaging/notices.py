"""Prints the licences of all that is built into the executable.

Usage: cargo metadata --filter-platform TARGET | notices.py
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice|ofl|ufl)[^/]*(?<!\.rs)$", re.IGNORECASE)


def linked(metadata: Json) -> Iterator[Json]:
    """The packages that levpro depends on, without those for building and testing."""
    nodes = {node["id"]: node for node in metadata["resolve"]["nodes"]}
    packages = {package["id"]: package for package in metadata["packages"]}
    reached = [name for name, package in packages.items() if package["name"] == "levpro"]
    for name in reached:
        for dependency in nodes[name]["deps"]:
            if dependency["pkg"] not in reached and any(use["kind"] is None for use in dependency["dep_kinds"]):
                reached.append(dependency["pkg"])
        yield packages[name]


def texts(package: Json) -> list[str]:
    """Also from its subfolders, where bundled C code and fonts have theirs."""
    files = sorted(Path(package["manifest_path"]).parent.rglob("*"))
    found = [file.read_text(errors="replace").strip() for file in files if LICENCE_FILE.match(file.name) and file.is_file()]
    return found or ([f"Licensed as {package['license']}. The package comes with no text."] if package["source"] else [])


def main() -> None:
    holders: dict[str, list[str]] = {}
    for package in sorted(linked(json.load(sys.stdin)), key=lambda package: package["name"]):
        for text in texts(package):
            holders.setdefault(text, []).append(f"{package['name']} {package['version']}")
    for text, names in holders.items():
        print("=" * 80, ", ".join(dict.fromkeys(names)), "-" * 80, text, "", sep="\n")


main()
