"""One copy of the weights for the window, a command and a client, and what serving costs in speed."""

import json
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from threading import Thread

import peers
from harness import Levpro, Setup

KEY = "benchmark"
STORY = "Write a long story about a fox."
# What the server makes of the request below, so that both write the same tokens.
PROMPT = f"<|im_start|>system\nBe vivid.<|im_end|>\n<|im_start|>user\n{STORY}<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n"
ROUNDS = 7
WRITTEN = 48


def run(setup: Setup) -> None:
    """The window needs a display."""
    levpro = Levpro(setup, "sharing")
    levpro.environment["LEVPRO_SERVE_KEY"] = KEY
    levpro.set_up()
    with started(levpro, "serve", "--port", "0") as server:
        assert server.stdout
        url = server.stdout.readline().strip()
        with peers.levpro(setup) as generate:
            rounds = [(served(url, WRITTEN), generate(PROMPT, WRITTEN).tokens_per_second) for _ in range(ROUNDS)]
        through, direct = (median(speeds) for speeds in zip(*rounds, strict=True))
        print(f"Decoding: served {through:.2f} tokens/s, the worker alone {direct:.2f} ({through / direct:.1%})")
        print(f"The server alone: {memory(levpro)}")

        with started(levpro) as window:
            time.sleep(10)
            quiet = levpro.ask("Good morning").seconds_to_first_token
            client = Thread(target=served, args=(url, 200))
            client.start()
            time.sleep(3)
            beside = levpro.ask("Good evening").seconds_to_first_token
            print(f"A command's first token: {quiet:.1f} s, and {beside:.1f} s while a client is being answered")
            with started(levpro, "ask", "--max-tokens", "100", STORY) as command:
                assert command.stdout and command.stdout.read(1) and window.poll() is None
                print(f"The window, a command and a client: {memory(levpro)}")
            client.join()


@contextmanager
def started(levpro: Levpro, *arguments: str) -> Iterator[subprocess.Popen[str]]:
    command = [str(levpro.setup.levpro), *arguments]
    with subprocess.Popen(command, env=levpro.environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def served(url: str, tokens: int) -> float:
    messages = [{"role": "system", "content": "Be vivid."}, {"role": "user", "content": STORY}]
    body = {"messages": messages, "max_tokens": tokens, "temperature": 0, "stream": True}
    request = urllib.request.Request(f"{url}/chat/completions", json.dumps(body).encode(), {"Authorization": f"Bearer {KEY}"})
    with peers.DIRECT.open(request) as response:
        times = [time.monotonic() for line in response if line.startswith(b"data: {")]
    # The first chunk only names the role.
    return (tokens - 1) / (times[-1] - times[1])


def memory(levpro: Levpro) -> str:
    """Of the processes of one data folder. A page that several share is counted once."""
    copies = kilobytes = 0
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if f"LEVPRO_HOME={levpro.home}\0".encode() in (process / "environ").read_bytes():
                copies += levpro.setup.model.name in (process / "maps").read_text()
                kilobytes += int((process / "smaps_rollup").read_text().split("Pss:")[1].split()[0])
        except OSError:
            continue
    return f"{copies} process maps the weights; {kilobytes / 1e6:.2f} GB in all"
