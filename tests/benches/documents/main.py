"""Measures reading and search through the real executable. scripts/bench-documents builds it and calls this.

The files to read, and XQuAD (by Artetxe, Ruder and Yogatama, CC BY-SA 4.0), are read in place from the shared folder.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import mean, median
from typing import Any

EMBEDDER = "granite-embedding-97m-Q8_0.gguf"


class Dialogue:
    """A process that answers each line with a line of JSON."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process

    def ask(self, line: str) -> Any:
        print(line, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline() if self.process.stdout else "")


@contextmanager
def started(*command: object) -> Iterator[Dialogue]:
    with subprocess.Popen([str(part) for part in command], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        yield Dialogue(process)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levpro", type=Path)
    parser.add_argument("models", type=Path, help="the folder that holds the embedder")
    parser.add_argument("shared", type=Path)
    parser.add_argument("part", choices=["reading", "recall", "scale"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["LEVPRO_HOME"] = str(scratch / "home")
        if options.part == "reading":
            reading(options.levpro, options.shared / "documents/public")
        elif options.part == "recall":
            (scratch / "home/models").mkdir(parents=True)
            (scratch / "home/models" / EMBEDDER).symlink_to((options.models / EMBEDDER).resolve(strict=True))
            recall(options.levpro, options.shared / "xquad", scratch)
        else:
            for count in (10_000, 100_000):
                scale(options.levpro, options.shared / "xquad", scratch / str(count), count)


def records(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def reading(levpro: Path, folder: Path) -> None:
    """Whether each file's text holds the phrase that its listing gives, apart from white space and Markdown's marks."""

    def bare(text: str) -> str:
        return re.sub(r"[\s*_|\\{}()]|^- ", "", text.replace("\\t", " "), flags=re.MULTILINE)

    listed = [line.split("\t") for line in (folder / "SOURCES.tsv").read_text(encoding="utf-8").splitlines()[1:]]
    right = 0
    with started(levpro, "mcp", "filesystem", folder) as server:
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        server.ask(json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}))
        for name, *_, phrase, _ in listed:
            text, skip = "", "0"
            while skip:
                call = {"name": "read_text_file", "arguments": {"path": name, "skip_chars": skip}}
                page = server.ask(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}))["result"]["content"][0]["text"]
                text += page
                skip = "".join(re.findall(r"skip_chars=(\d+)\.\]$", page))
            if bare(phrase) in bare(text):
                right += 1
            else:
                print(f"{name} lacks {phrase!r}: {text[:200]!r}")
    print(f"read rightly: {right} of {len(listed)}")


def recall(levpro: Path, xquad: Path, scratch: Path) -> None:
    """Each paragraph is a file."""
    for language in ("en", "ru"):
        (scratch / language).mkdir()
        for article in records(xquad / "articles.jsonl"):
            for number, paragraph in enumerate(article[language]):
                (scratch / language / f"p{article['article']}x{number}.txt").write_text(paragraph, encoding="utf-8")
        print(f"{language}: indexed with vectors in {timed(levpro, 'index', scratch / language):.1f} s")
    questions = records(xquad / "questions.jsonl")
    for asked, written in (("en", "en"), ("ru", "ru"), ("ru", "en")):
        with started(levpro, "search", "--workspace", scratch / written, "--json", "-") as search:
            began = time.monotonic()
            firsts = [[hit["path"] for hit in search.ask(" ".join(question[asked].split()))["hits"][:1]] for question in questions]
            seconds = (time.monotonic() - began) / len(questions)
        right = [first == [f"p{question['article']}x{question['paragraph']}.txt"] for first, question in zip(firsts, questions, strict=True)]
        # The ranking is tuned on the questions of every fourth article.
        unseen = [is_right for is_right, question in zip(right, questions, strict=True) if question["article"] % 4]
        print(f"{asked} questions on {written} text: recall at 1 is {mean(right):.1%} of {len(right)}, {mean(unseen):.1%} of the {len(unseen)} not tuned on")
        print(f"  {seconds * 1000:.0f} ms a search")


def scale(levpro: Path, xquad: Path, folder: Path, count: int) -> None:
    """Text files of three paragraphs, a hundred to a folder. Words only."""
    rng = Random(1)
    paragraphs = [paragraph for article in records(xquad / "articles.jsonl") for paragraph in article["en"]]
    for number in range(count):
        path = folder / f"box{number // 100}/note{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"Reference r{number}\n\n" + "\n\n".join(rng.sample(paragraphs, 3)), encoding="utf-8")
    print(f"{count} documents: words indexed in {timed(levpro, 'index', folder):.1f} s")
    with started(levpro, "search", "--workspace", folder, "--json", "-") as search:
        times = []
        for question in rng.sample(records(xquad / "questions.jsonl"), 21):
            began = time.monotonic()
            search.ask(" ".join(question["en"].split()))
            times.append(time.monotonic() - began)
        (folder / "box0/note0.md").write_text("The quokka has moved.", encoding="utf-8")
        is_found = [hit["path"] for hit in search.ask("quokka")["hits"]] == ["box0/note0.md"]
    print(f"  a search takes a median of {median(times) * 1000:.0f} ms; a changed file is found by the next one: {is_found}")


def timed(*command: object) -> float:
    began = time.monotonic()
    subprocess.run([str(part) for part in command], check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - began


if __name__ == "__main__":
    main()
