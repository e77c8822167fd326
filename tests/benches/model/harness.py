"""Runs the real executable in a scratch data folder."""

import json
import os
import shutil
import subprocess
import time
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

Event = dict[str, Any]


@dataclass(frozen=True)
class Setup:
    """What every benchmark is given."""

    levpro: Path
    model: Path
    cache: Path
    scratch: Path


@dataclass(frozen=True)
class Turn:
    events: list[Event]
    seconds: float
    seconds_to_first_token: float

    def of_type(self, kind: str) -> list[Event]:
        return [event for event in self.events if event["type"] == kind]

    @property
    def answer(self) -> str:
        return "".join(event["delta"] for event in self.of_type("text"))

    @property
    def done(self) -> Event:
        return self.of_type("done")[0]


class Levpro:
    """One data folder, with the catalog's packages installed."""

    def __init__(self, setup: Setup, name: str) -> None:
        self.setup = setup
        self.home = setup.scratch / name
        if not self.home.exists():
            shutil.copytree(setup.cache / "home/mcp-servers", self.home / "mcp-servers", symlinks=True)
        self.environment = {**os.environ, "LEVPRO_HOME": str(self.home), "CONTEXT7_API_URL": absent_service()}

    def run(self, *arguments: str, text: str = "") -> str:
        command = [str(self.setup.levpro), *arguments]
        return subprocess.run(command, env=self.environment, input=text, text=True, stdout=subprocess.PIPE, check=True).stdout

    def set_up(self) -> None:
        """With the models in place, so that nothing is downloaded."""
        (self.home / "models").mkdir()
        for embedder in (self.setup.cache / "home/models").glob("*embedding*.gguf"):
            shutil.copy(embedder, self.home / "models")
        self.run("models", "use", str(self.setup.model))
        self.run("setup")

    def ask(self, task: str, *options: str) -> Turn:
        command = [str(self.setup.levpro), "ask", "--json", "--model", str(self.setup.model), *options, "--", task]
        started = time.monotonic()
        with subprocess.Popen(command, env=self.environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as process:
            timed = [(json.loads(line), time.monotonic() - started) for line in process.stdout or []]
        # `chat` is printed as the turn's own clock starts, so this adds the start of the process to it.
        first_token = timed[0][1] + (timed[-1][0].get("first_token_ms") or float("nan")) / 1000
        return Turn([event for event, _ in timed], time.monotonic() - started, first_token)


@cache
def absent_service() -> str:
    """Stands in for Context7 and refuses every request, so that a wrong route sends nothing out."""
    server = HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler)
    Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def write_files(folder: Path, files: dict[str, str]) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def language(text: str) -> str:
    return "Russian" if any("а" <= letter <= "я" for letter in text.lower()) else "English"
