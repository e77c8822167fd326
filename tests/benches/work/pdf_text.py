"""Gets a PDF's text well enough to tell whether a value stands in it. Its layout is lost."""

import re
import zlib

Font = tuple[int, dict[int, str]]
TOKEN = re.compile(rb"/([^\s/\[(<]+)\s+[-\d.]+\s+Tf|\(((?:\\.|[^\\()]|\((?:\\.|[^\\()])*\))*)\)|<([\da-fA-F\s]+)>|\b(ET|T\*)", re.DOTALL)
ESCAPES = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b"\b", b"f": b"\f", b"\n": b""}


def pdf_text(content: bytes) -> str:
    heads, streams = objects(content)
    fonts: dict[bytes, Font] = {}
    for head in heads.values():
        for name, number in re.findall(rb"/([^\s/]+)\s+(\d+) 0 R", head):
            font = heads.get(int(number), b"")
            if link := re.search(rb"/ToUnicode\s+(\d+)", font):
                fonts[name] = (2 if b"/Type0" in font else 1, letters(streams.get(int(link[1]), b"")))
    pages = [stream for number, stream in streams.items() if b"BT" in stream and b"Tf" in stream and not re.search(rb"/Image|/Length1", heads[number])]
    return "\n".join(shown(page, fonts) for page in pages)


def objects(content: bytes) -> tuple[dict[int, bytes], dict[int, bytes]]:
    heads, streams = {}, {}
    for number, body in re.findall(rb"(?<!\d)(\d+) 0 obj(.*?)endobj", content, re.DOTALL):
        head, _, stream = body.partition(b"stream")
        try:
            stream = zlib.decompressobj().decompress(stream.lstrip(b"\r\n")) if b"FlateDecode" in head else stream
        except zlib.error:
            continue
        heads[int(number)], streams[int(number)] = head, stream
        if b"/ObjStm" in head and (first := re.search(rb"/First\s+(\d+)", head)):
            index, packed = [int(n) for n in re.findall(rb"\d+", stream[: int(first[1])])], stream[int(first[1]) :]
            heads |= {inner: packed[start:end] for inner, start, end in zip(index[::2], index[1::2], [*index[3::2], len(packed)], strict=False)}
    return heads, streams


def letters(cmap: bytes) -> dict[int, str]:
    def text(code: bytes, offset: int = 0) -> str:
        return (int(code, 16) + offset).to_bytes(len(code) // 2 + len(code) % 2, "big").decode("utf-16-be", "ignore")

    found: dict[int, str] = {}
    for block in re.findall(rb"beginbfchar(.*?)endbfchar", cmap, re.DOTALL):
        found |= {int(code, 16): text(letter) for code, letter in re.findall(rb"<(\w+)>\s*<(\w+)>", block)}
    for block in re.findall(rb"beginbfrange(.*?)endbfrange", cmap, re.DOTALL):
        for low, high, start, listed in re.findall(rb"<(\w+)>\s*<(\w+)>\s*(?:<(\w+)>|\[(.*?)\])", block, re.DOTALL):
            run = [text(start, n) for n in range(int(high, 16) - int(low, 16) + 1)] if start else [text(code) for code in re.findall(rb"\w+", listed)]
            found |= dict(enumerate(run, int(low, 16)))
    return found


def shown(page: bytes, fonts: dict[bytes, Font]) -> str:
    text, font = "", None
    for name, literal, digits, end in TOKEN.findall(page):
        if name:
            font = fonts.get(name)
        digits = re.sub(rb"\s", b"", digits)
        raw = bytes.fromhex(digits.decode() + "0" * (len(digits) % 2)) if digits else re.sub(rb"(?s)\\([0-7]{1,3}|.)", unescaped, literal)
        if font:
            width, known = font
            text += "".join(known.get(int.from_bytes(raw[n : n + width], "big"), " ") for n in range(0, len(raw), width))
        else:
            text += raw.decode("cp1252", "ignore")
        text += "\n" if end else ""
    return text


def unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 8) % 256]) if escape[1][0] in b"01234567" else ESCAPES.get(escape[1], escape[1])
