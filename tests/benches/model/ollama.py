"""Ollama on loopback, with a scratch store that holds the same model file."""

import json
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import Setup

NAME = "peer"
START_SECONDS = 30


@dataclass(frozen=True)
class Generated:
    seconds_to_first_token: float
    prompt_tokens: int
    tokens_per_second: float


class Ollama:
    def __init__(self, address: str) -> None:
        self.address = address

    def generate(self, prompt: str, tokens: int) -> Generated:
        options = {"temperature": 0, "num_predict": tokens, "num_ctx": 4096}
        body = json.dumps({"model": NAME, "prompt": prompt, "raw": True, "options": options}).encode()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        started = time.monotonic()
        with direct.open(f"http://{self.address}/api/generate", body) as response:
            timed = [(json.loads(line), time.monotonic() - started) for line in response]
        (_, first), (done, last) = timed[0], timed[-1]
        return Generated(first, done["prompt_eval_count"], (done["eval_count"] - 1) / (last - first))


@contextmanager
def started(setup: Setup) -> Iterator[Ollama]:
    """A server that has just been restarted: it listens, and has loaded nothing."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    home = setup.scratch / "ollama"
    is_new = not home.exists()
    home.mkdir(exist_ok=True)
    environment = {**os.environ, "HOME": str(home), "OLLAMA_MODELS": str(home / "models"), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    program = find_or_install(setup.cache)

    def command(*arguments: str) -> int:
        return subprocess.run([program, *arguments], env=environment, cwd=home, capture_output=True, check=False).returncode

    with subprocess.Popen([program, "serve"], env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while command("list") != 0:
                if time.monotonic() > deadline:
                    raise SystemExit(f"{program} did not start.")
                time.sleep(0.2)
            (home / "Modelfile").write_text(f"FROM {setup.model}\n")
            if is_new and command("create", NAME) != 0:
                raise SystemExit(f"Ollama cannot import {setup.model}.")
            yield Ollama(address)
        finally:
            server.terminate()


def find_or_install(cache: Path) -> Path:
    prefix = cache / "peers/ollama"
    if found := shutil.which("ollama", path=f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"):
        return Path(found)
    if not shutil.which("micromamba"):
        raise SystemExit("Ollama is missing. Install it, or install micromamba so that it can be fetched.")
    subprocess.run(["micromamba", "create", "-qy", "-p", str(prefix), "-c", "conda-forge", "ollama=*=cpu*"], check=True)
    return prefix / "bin/ollama"
