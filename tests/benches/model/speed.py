"""The time to the first token and the speed of writing, beside Ollama on the same model file."""

import json
import time
from pathlib import Path
from statistics import median

import child
import ollama
from harness import Levpro, Setup, Turn, write_files

ROUNDS = 5
EARLIER_TASK = "What does recipe.txt say about salt?"
# Each round asks something new in a new folder, so neither the route nor the question is cached.
TASKS = [
    "When is the meeting in notes.txt?",
    "Who is mentioned in notes.txt?",
    "Which room does notes.txt name?",
    "Summarise notes.txt for me",
    "What should I bring, going by notes.txt?",
]
NOTES = {"notes.txt": "The meeting with Dana is on Thursday in room 12. Bring the samples.\n"}


def first_token(setup: Setup) -> None:
    levpro = Levpro(setup, "first-token")
    levpro.environment["LEVPRO_LOG"] = "trace"

    def ask(task: str, folder: str, files: dict[str, str]) -> Turn:
        turn = levpro.ask(task, "--workspace", str(write_files(setup.scratch / folder, files)))
        if not turn.of_type("context") and not turn.of_type("tool_call"):
            raise SystemExit(f"No file was read, so the time would mean nothing: {task}")
        return turn

    cold = ask(EARLIER_TASK, "earlier", {"recipe.txt": "Add the salt last.\n"})
    turns = [ask(task, f"later-{index}", NOTES) for index, task in enumerate(TASKS)]
    warm = median(turn.seconds_to_first_token for turn in turns)
    print(f"LevPro, empty cache: {cold.seconds_to_first_token:.1f} s ({cold.done['prompt_tokens']} tokens, and the router's)")
    print(f"LevPro, after one earlier use: {warm:.2f} s; the whole answer in {median(turn.seconds for turn in turns):.1f} s")

    for name, prompt in [("the reference server's schemas", reference_prompt(setup, levpro)), ("our prompt", first_prompt(levpro))]:
        with ollama.started(setup) as peer:
            run = peer.generate(prompt, 4)
        seconds = run.seconds_to_first_token
        print(f"Ollama after a restart, {name}: {seconds:.1f} s ({run.prompt_tokens} tokens)")
        print(f"  {seconds / warm:.1f} times our warm start, {seconds / cold.seconds_to_first_token:.1f} times our cold one")


def reopening(setup: Setup) -> None:
    levpro = Levpro(setup, "home")
    diary = "\n".join(f"Day {day}: we walked {day * 7 % 23 + 5} km and slept at hut {day * 13 % 41}." for day in range(1, 146))
    options = ("--max-tokens", "20", "--servers", "none")
    chat = levpro.ask(f"Hello! Here is a diary.\n{diary}\nIs this a nice way to spend a holiday?", *options).events[0]["id"]
    turn = levpro.ask("Thank you!", "--chat", chat, *options)
    reused, total = turn.done["reused_tokens"], turn.done["prompt_tokens"]
    print(f"Reopened chat: {reused} of {total} tokens reused ({reused / total:.1%}), first token in {turn.seconds_to_first_token:.1f} s")


def generation(setup: Setup) -> None:
    """The two take turns, so that a busy moment of the machine does not fall on one of them."""
    background = " ".join(f"The lamp was lit {night * 3} times in year {1900 + night}." for night in range(28))
    prompt = chatml("You are a storyteller.", f"{background}\nLeave these figures aside, and write a long story about a fox.")
    request = {"prompt": prompt, "shared_prefix": 0, "max_tokens": 48, "stop": [], "sampling": {"temperature": 0, "top_p": 1, "top_k": 0}}
    ours, theirs = [], []
    with ollama.started(setup) as peer, child.started(str(setup.levpro), "worker") as worker:
        worker.send({"load": {"path": str(setup.model), "use_gpu": False}})
        worker.wait_for("loaded")
        for _ in range(ROUNDS):
            worker.send({"generate": request})
            worker.wait_for("text")
            first = time.monotonic()
            done = worker.wait_for("done")
            ours.append((done["output_tokens"] - 1) / (time.monotonic() - first))
            theirs.append(peer.generate(prompt, 48).tokens_per_second)
    print(f"Writing after {done['prompt_tokens']} tokens: LevPro {median(ours):.1f} tokens/s, Ollama {median(theirs):.1f}")


def reference_prompt(setup: Setup, levpro: Levpro) -> str:
    """The reference server's own declarations of the twelve tools that we allow, as a host passes them on."""
    script = setup.cache / "peers/filesystem/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"
    with child.started("node", str(script), str(setup.scratch)) as server:
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        server.send({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
        server.wait_for("result")
        server.send({"jsonrpc": "2.0", "id": 2, "method": "tools/list"})
        tools = server.wait_for("result")["tools"]
    allowed = json.loads((levpro.home / "mcp.json").read_text())["mcpServers"]["filesystem"]["allowed_tools"]
    schemas = [{"name": tool["name"], "description": tool["description"], "parameters": tool["inputSchema"]} for tool in tools if tool["name"] in allowed]
    return chatml(f"<tools>{json.dumps(schemas, separators=(',', ':'))}</tools>", TASKS[0])


def first_prompt(levpro: Levpro) -> str:
    log: Path = min((levpro.home / "logs").glob("levpro.*"))
    line = next(line for line in log.read_text().splitlines() if ' prompt: "' in line)
    return str(json.loads(line.split(" prompt: ", 1)[1]))


def chatml(system: str, user: str) -> str:
    return f"<|im_start|>system\n{system}<|im_end|>\n<|im_start|>user\n{user}<|im_end|>\n<|im_start|>assistant\n"
