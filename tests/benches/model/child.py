"""A JSON-lines conversation with a child process: the engine's worker, or an MCP server."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any


class Pipes:
    def __init__(self, requests: IO[str], replies: IO[str]) -> None:
        self.requests = requests
        self.replies = replies

    def send(self, message: dict[str, Any]) -> None:
        print(json.dumps(message), file=self.requests, flush=True)

    def wait_for(self, key: str) -> Any:
        """The value of `key` in the next reply that has it."""
        for line in self.replies:
            reply = json.loads(line)
            if key in reply:
                return reply[key]
            if "failed" in reply or "error" in reply:
                break
        raise SystemExit(f"A child process gave no {key}.")


@contextmanager
def started(*command: str) -> Iterator[Pipes]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdin and process.stdout
        yield Pipes(process.stdin, process.stdout)
