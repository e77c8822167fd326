"""What a person waits for in `levpro ask`: the first chat, a follow-up that needs a server, and a reopened chat."""

import json
import time
from statistics import median

import peers
from harness import Levpro, Setup, write_files

# Each is asked in a new folder, so neither the route nor the question is cached.
TASKS = {
    "Small talk": ["Good morning", "Hello there, how are you?", "Tell me a joke"],
    "A question on a file": ["When is the meeting in notes.txt?", "Which room does notes.txt name?", "What should I bring, going by notes.txt?"],
}
NOTES = {"notes.txt": "The meeting with Dana is on Thursday in room 12. Bring the samples.\n"}


def first_token(setup: Setup) -> None:
    levpro = Levpro(setup, "first-token")
    levpro.environment["LEVPRO_LOG"] = "trace"
    started = time.monotonic()
    levpro.set_up()
    print(f"levpro setup, with the files in place: {time.monotonic() - started:.0f} s")

    for kind, tasks in TASKS.items():
        folders = [write_files(setup.scratch / f"{kind}-{number}", NOTES) for number in range(len(tasks))]
        turns = [levpro.ask(task, "--workspace", str(folder), "--max-tokens", "8") for task, folder in zip(tasks, folders, strict=True)]
        ours = median(turn.seconds_to_first_token for turn in turns)
        print(f"{kind}: first token in {ours:.2f} s; the first chat took {turns[0].seconds_to_first_token:.2f} s")
        for name, start in [("llama-server", peers.llama_server), ("Ollama", peers.ollama)]:
            # The first start imports the model, and brings the program into the page cache.
            with start(setup):
                pass
            started = time.monotonic()
            with start(setup) as generate:
                loading = time.monotonic() - started
                run = generate(last_prompt(levpro), 2)
            theirs = loading + run.seconds_to_first_token
            print(f"  {name} after a restart, given the reply's prompt of {run.prompt_tokens} tokens: {theirs:.1f} s, {theirs / ours:.1f} times")


def follow_up(setup: Setup) -> None:
    """Unled, since a led model is shown no tools."""
    levpro = Levpro(setup, "follow-up")
    (levpro.home / "app-settings.json").write_text(json.dumps({"version": 1, "leadModel": False}))
    options = ("--workspace", str(write_files(setup.scratch / "follow-up-folder", NOTES)), "--max-tokens", "12", "--temperature", "0")
    first = levpro.ask("Good morning", *options)
    second = levpro.ask("Use Python to work out 17 to the power of 23", "--chat", first.events[0]["id"], *options)
    before, (reused, total) = first.done["prompt_tokens"], (second.done["reused_tokens"], second.done["prompt_tokens"])
    print(f"A chat of {before} tokens brings in {second.of_type('route')[0]['servers']}: {reused} reused, {total - reused} prefilled")


def reopening(setup: Setup) -> None:
    levpro = Levpro(setup, "home")
    diary = "\n".join(f"Day {day}: we walked {day * 7 % 23 + 5} km and slept at hut {day * 13 % 41}." for day in range(1, 146))
    options = ("--max-tokens", "20", "--servers", "none")
    chat = levpro.ask(f"Hello! Here is a diary.\n{diary}\nIs this a nice way to spend a holiday?", *options).events[0]["id"]
    turn = levpro.ask("Thank you!", "--chat", chat, *options)
    reused, total = turn.done["reused_tokens"], turn.done["prompt_tokens"]
    print(f"Reopened chat: {reused} of {total} tokens reused ({reused / total:.1%}), first token in {turn.seconds_to_first_token:.1f} s")


def last_prompt(levpro: Levpro) -> str:
    lines = max((levpro.home / "logs").glob("levpro.*")).read_text().splitlines()
    return str(json.loads(next(line for line in reversed(lines) if ' prompt: "' in line).split(" prompt: ", 1)[1]))
