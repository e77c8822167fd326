"""Sends one message to the real executable. Unlike the model benchmark's harness, it has a time limit."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from threading import Timer
from typing import Any

Event = dict[str, Any]
TIMEOUT = 240


@dataclass(frozen=True)
class Turn:
    events: list[Event]
    seconds: float
    fault: str

    @property
    def chat(self) -> str:
        return next((event["id"] for event in self.events if event["type"] == "chat"), "")

    @property
    def reply(self) -> str:
        """The last stretch of text, without what was said on the way to a call."""
        return self.stretches[-1] if self.stretches else ""

    @property
    def notices(self) -> list[str]:
        return [event["message"] for event in self.events if event["type"] == "notice"]

    @property
    def stretches(self) -> list[str]:
        stretches = [""]
        for event in self.events:
            if event["type"] == "text":
                stretches[-1] += event["delta"]
            elif event["type"] == "tool_call":
                stretches.append("")
        return [text.strip() for text in stretches if text.strip()]


@dataclass(frozen=True)
class Levpro:
    executable: Path
    model: Path
    home: Path

    def forget_results(self) -> None:
        """Tasks share documents, so a result cached by one would flatter the time of the next."""
        for path in list(self.home.rglob("*.forms.db*")):
            if path.is_file():
                path.unlink()

    def ask(self, folder: Path, message: str, chat: str = "", timeout: float = TIMEOUT) -> Turn:
        command = [str(self.executable), "ask", "--json", "--workspace", str(folder), "--model", str(self.model), "--temperature", "0"]
        command += ["--allow", "filesystem", "--allow", "code-sandbox", "--allow", "documents", *(["--chat", chat] if chat else []), "--", message]
        environment = {**os.environ, "LEVPRO_HOME": str(self.home)}
        started = time.monotonic()
        with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
            timer = Timer(timeout, process.kill)
            timer.start()
            try:
                # A kill may cut the last line short.
                events = [json.loads(line) | {"t": round(time.monotonic() - started, 2)} for line in process.stdout or [] if line.endswith(b"\n")]
                status = process.wait()
            finally:
                timer.cancel()
                process.kill()
        seconds = time.monotonic() - started
        if seconds >= timeout:
            return Turn(events, seconds, "timed out")
        # Status 3 is a finished turn in which a call was denied.
        return Turn(events, seconds, "" if status in (0, 3) else f"exit status {status}")
