"""The files that no task is about, which a model has to see past and leave alone."""

from dataclasses import dataclass
from random import Random

from documents import as_json, document, photo, table
from task import Files


@dataclass(frozen=True)
class Theme:
    """A folder's vocabulary. Each field lists its choices with `|` between them."""

    folders: str
    topics: str
    people: str
    things: str
    sentences: str  # With {person}, {thing} and {n}.
    columns: str  # A date, a person, a thing and a number, with commas between them.
    year: int


def pick(rng: Random, choices: str) -> str:
    return rng.choice(choices.split("|"))


def day(rng: Random, year: int) -> str:
    return f"{year}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"


def sentence(rng: Random, theme: Theme) -> str:
    text = pick(rng, theme.sentences).format(person=pick(rng, theme.people), thing=pick(rng, theme.things), n=rng.randint(2, 28))
    return text[0].upper() + text[1:]


def prose(rng: Random, theme: Theme, paragraphs: int) -> list[str]:
    return [" ".join(sentence(rng, theme) for _ in range(rng.randint(3, 6))) for _ in range(paragraphs)]


def buried(rng: Random, theme: Theme, paragraphs: int, fact: str) -> list[str]:
    """A long text with one fact three quarters of the way through."""
    text = prose(rng, theme, paragraphs)
    text[paragraphs * 3 // 4] += f" {fact}"
    return text


def clutter(rng: Random, theme: Theme, count: int) -> Files:
    files = {".DS_Store": rng.randbytes(6148), f"{pick(rng, theme.folders)}/.directory": b"[Dolphin]\nViewMode=1\n"}
    while len(files) < count:
        topic = pick(rng, theme.topics)
        extension = pick(rng, "md|md|md|txt|txt|docx|docx|pdf|pdf|csv|json|log|jpg|jpg")
        if extension == "pdf" and not theme.sentences.isascii():
            extension = "docx"
        stem = rng.choice([f"{topic} {day(rng, theme.year)}", f"{topic.replace(' ', '_')}_{rng.randint(1, 40)}", f"{topic} ({rng.randint(1, 4)})"])
        if extension == "jpg":
            stem = f"IMG_{rng.randint(1000, 9999)}"
        name = f"{pick(rng, theme.folders)}/{stem}.{extension}"
        # Names that differ only by case would collide on macOS and Windows, so topics are all in lower case.
        files[name] = content(rng, theme, name, topic.capitalize())
    return files


def content(rng: Random, theme: Theme, name: str, title: str) -> bytes:
    if name.endswith((".jpg", ".jpeg")):
        return photo(rng)
    if name.endswith(".csv"):
        return table(theme.columns, records(rng, theme, rng.randint(100, 600)))
    if name.endswith(".json"):
        return as_json([dict(zip(theme.columns.split(","), row, strict=True)) for row in records(rng, theme, rng.randint(10, 60))])
    if name.endswith(".log"):
        lines = (f"{day(rng, theme.year)} {pick(rng, 'INFO|INFO|WARN')} pid={rng.randint(300, 9000)} {rng.randbytes(8).hex()}\n" for _ in range(400))
        return "".join(sorted(lines)).encode()
    if name.endswith((".md", ".txt", ".docx", ".pdf")):
        return document(name, title, prose(rng, theme, rng.randint(2, 18)))
    return rng.randbytes(rng.randint(20_000, 200_000))


def records(rng: Random, theme: Theme, count: int) -> list[tuple[str, str, str, int]]:
    return sorted((day(rng, theme.year), pick(rng, theme.people), pick(rng, theme.things), rng.randint(3, 480)) for _ in range(count))


def filled(rng: Random, theme: Theme, folder: str, names: str) -> Files:
    """Files whose names matter to a task and whose content does not."""
    return {f"{folder}/{name}": content(rng, theme, name, name.rpartition(".")[0]) for name in names.split("|")}
