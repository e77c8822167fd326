"""The engines that are compared, each on the same model file. The servers listen on loopback."""

import json
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import child
from harness import Setup

START_SECONDS = 60
CONTEXT = 4096
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Generated:
    seconds_to_first_token: float
    prompt_tokens: int
    tokens_per_second: float


# Writes so many tokens after a prompt, greedily.
Engine = Callable[[str, int], Generated]


@contextmanager
def levpro(setup: Setup) -> Iterator[Engine]:
    def generate(prompt: str, tokens: int) -> Generated:
        sampling = {"temperature": 0, "top_p": 1, "top_k": 0}
        started = time.monotonic()
        worker.send({"generate": {"prompt": prompt, "shared_prefix": 0, "max_tokens": tokens, "stop": [], "sampling": sampling}})
        worker.wait_for("text")
        first = time.monotonic()
        done = worker.wait_for("done")
        return Generated(first - started, done["prompt_tokens"], (done["output_tokens"] - 1) / (time.monotonic() - first))

    with child.started(str(setup.levpro), "worker") as worker:
        worker.send({"load": {"path": str(setup.model), "use_gpu": False}})
        worker.wait_for("loaded")
        yield generate


@contextmanager
def llama_server(setup: Setup) -> Iterator[Engine]:
    """With its defaults, and the model loaded."""
    port = free_port()

    def generate(prompt: str, tokens: int) -> Generated:
        body = {"prompt": prompt, "n_predict": tokens, "temperature": 0, "stream": True}
        first, last, done = stream(f"http://127.0.0.1:{port}/completion", body)
        return Generated(first, done["tokens_evaluated"], (done["tokens_predicted"] - 1) / (last - first))

    program = setup.cache / "peers/llama-server/build/bin/llama-server"
    command = [str(program), "--model", str(setup.model), "--ctx-size", str(CONTEXT), "--host", "127.0.0.1", "--port", str(port)]
    with serving(command, dict(os.environ), f"http://127.0.0.1:{port}/health"):
        yield generate


@contextmanager
def ollama(setup: Setup) -> Iterator[Engine]:
    """It loads the model at the first request."""
    address, home = f"127.0.0.1:{free_port()}", setup.scratch / "ollama"

    def generate(prompt: str, tokens: int) -> Generated:
        options = {"temperature": 0, "num_predict": tokens, "num_ctx": CONTEXT}
        body = {"model": "peer", "prompt": prompt, "raw": True, "keep_alive": "1h", "options": options}
        first, last, done = stream(f"http://{address}/api/generate", body)
        return Generated(first, done["prompt_eval_count"], (done["eval_count"] - 1) / (last - first))

    environment = {**os.environ, "HOME": str(home), "OLLAMA_MODELS": str(home / "models"), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    program, is_new = str(find_or_install_ollama(setup.cache)), not home.exists()
    home.mkdir(exist_ok=True)
    with serving([program, "serve"], environment, f"http://{address}/"):
        if is_new:
            (home / "Modelfile").write_text(f"FROM {setup.model}\n")
            subprocess.run([program, "create", "peer"], env=environment, cwd=home, capture_output=True, check=True)
        yield generate


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


@contextmanager
def serving(command: list[str], environment: dict[str, str], health: str) -> Iterator[None]:
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not answers(health):
                if time.monotonic() > deadline:
                    raise SystemExit(f"{command[0]} did not start.")
                time.sleep(0.05)
            yield
        finally:
            server.terminate()


def answers(url: str) -> bool:
    try:
        DIRECT.open(url).close()
    except OSError:
        return False
    return True


def stream(url: str, body: dict[str, Any]) -> tuple[float, float, Any]:
    """The seconds to the first event and to the last, and the last."""
    started = time.monotonic()
    with DIRECT.open(url, json.dumps(body).encode()) as response:
        lines = (line.removeprefix(b"data: ") for line in response)
        timed = [(line, time.monotonic() - started) for line in lines if line.startswith(b"{")]
    return timed[0][1], timed[-1][1], json.loads(timed[-1][0])


def find_or_install_ollama(cache: Path) -> Path:
    prefix = cache / "peers/ollama"
    if found := shutil.which("ollama", path=f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"):
        return Path(found)
    if not shutil.which("micromamba"):
        raise SystemExit("Ollama is missing. Install it, or install micromamba so that it can be fetched.")
    subprocess.run(["micromamba", "create", "-qy", "-p", str(prefix), "-c", "conda-forge", "ollama=*=cpu*"], check=True)
    return prefix / "bin/ollama"
