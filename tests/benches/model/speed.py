"""The speed of prefill and of decoding, beside llama-server and Ollama."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from statistics import median

import peers
from harness import Setup

# The tokens of a prompt, and how many prompts of that length are read.
DEPTHS = [(500, 3), (2500, 1)]
TOKENS_PER_SENTENCE = 13
ROUNDS = 5
WRITTEN = 32


def run(setup: Setup) -> None:
    """The engines take turns, so that a busy moment of the machine does not fall on one of them."""
    with ExitStack() as stack:
        engines = {"LevPro": peers.levpro, "llama-server": peers.llama_server, "Ollama": peers.ollama}
        running = {name: stack.enter_context(start(setup)) for name, start in engines.items()}
        for generate in running.values():
            generate(story(0, 0), 2)
        for depth, count in DEPTHS:
            prompts = [story(depth + number, depth) for number in range(count)]
            read = [{name: generate(prompt, 2) for name, generate in running.items()} for prompt in prompts]
            tokens = read[0]["LevPro"].prompt_tokens
            show(f"Prefill of {tokens} tokens", [{name: tokens / run.seconds_to_first_token for name, run in runs.items()} for runs in read])
            rounds = [{name: generate(prompts[-1], WRITTEN).tokens_per_second for name, generate in running.items()} for _ in range(ROUNDS)]
            show("Decoding after them", rounds)


def busy(setup: Setup) -> None:
    """Beside as many busy processes as there are cores."""
    count, prompt = os.cpu_count() or 1, story(0, 100)
    for name, start, written in [("LevPro", peers.levpro, WRITTEN), ("llama-server", peers.llama_server, 8)]:
        quiet, crowded = [], []
        with start(setup) as generate:
            for _ in range(3):
                generate(prompt, written)
                quiet.append(generate(prompt, written).tokens_per_second)
                with busy_processes(count):
                    crowded.append(generate(prompt, written).tokens_per_second)
        share = median(crowded) / median(quiet)
        print(f"{name} decodes {median(quiet):.1f} tokens/s, and {median(crowded):.1f} ({share:.0%}) beside {count} busy processes")


@contextmanager
def busy_processes(count: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(count):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(process.kill)
        yield


def show(title: str, rounds: list[dict[str, float]]) -> None:
    speeds = {name: median(speeds[name] for speeds in rounds) for name in rounds[0]}
    ours = speeds.pop("LevPro")
    others = ", ".join(f"{name} {speed:.1f} ({ours / speed:.2f} times)" for name, speed in speeds.items())
    print(f"{title}: LevPro {ours:.1f} tokens/s, {others}")


def story(number: int, tokens: int) -> str:
    """Prompts of different numbers part at once, so no cache helps."""
    log = " ".join(f"The lamp was lit {night * 3} times in year {1900 + night}." for night in range(tokens // TOKENS_PER_SENTENCE - 2))
    task = f"Log {number}. {log}\nLeave these figures aside, and write a long story about a fox."
    return f"<|im_start|>user\n{task}<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n"
