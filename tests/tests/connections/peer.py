"""An MCP server on standard I/O that misbehaves on request. Usage: peer.py FOLDER [QUIRK...]

It notes what happens to it in FOLDER/journal, and adds the tools that FOLDER/tools.json describes.
"""

import base64
import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from queue import Queue
from typing import Any

Json = dict[str, Any]

FOLDER, QUIRKS = Path(sys.argv[1]), set(sys.argv[2:])
MODERN = "modern" in QUIRKS
SUBSCRIPTION = "io.modelcontextprotocol/subscriptionId"
FORM: Json = {
    "mode": "form",
    "message": "Who is it for?",
    "requestedSchema": {
        "type": "object",
        "properties": {
            "name": {"type": "string"},
            "age": {"type": "integer", "minimum": 1, "default": 30},
            "seat": {"type": "string", "oneOf": [{"const": "w", "title": "Window"}]},
        },
        "required": ["name"],
    },
}

listed = FOLDER / "tools.json"
tools: dict[str, str] = json.loads(listed.read_text()) if listed.exists() else {}
tools = tools or {name: f"Does {name}." for name in ["echo", "env", "give", "slow", "crash", "grow", "ask"]}
answers: Queue[Json] = Queue()
listeners: list[int] = []
writing = threading.Lock()


def note(event: str) -> None:
    with (FOLDER / "journal").open("a") as journal:
        print(event, file=journal)


def send(**message: Any) -> None:
    with writing:
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def text(said: str) -> Json:
    return {"content": [{"type": "text", "text": said}]}


def list_tools(cursor: str | None) -> Json:
    specs = [
        {"name": name, "description": about, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
        for name, about in tools.items()
    ]
    if "pages" not in QUIRKS:
        return {"tools": specs}
    start = int(cursor or 0)
    # The pages overlap, and the last one points at itself.
    return {"tools": specs[start : start + 3], "nextCursor": str(start + 2 if start + 3 < len(specs) else start)}


def give(what: str) -> Json:
    noise = base64.b64encode(bytes(range(256)) * 400).decode()
    results: dict[str, Json] = {
        "megabytes": text(" ".join(f"слово{number}" for number in range(200_000))),
        "base64": text(f"Here: {noise} (the end)"),
        "image": {"content": [{"type": "image", "mimeType": "image/png", "data": noise}]},
        "blob": {"content": [{"type": "resource", "resource": {"uri": "x:a.bin", "blob": noise}}]},
        "link": {"content": [{"type": "resource_link", "name": "notes", "uri": "file:///notes.txt"}]},
        "summed up": {**text("One row."), "structuredContent": {"rows": [42]}},
        "repeated": {**text("42"), "structuredContent": {"result": 42}},
    }
    return results[what]


def call(params: Json) -> Json:
    name, arguments = params["name"], params.get("arguments", {})
    note(f"call {name}")
    if name == "env":
        print("using", os.environ.get(arguments["name"]), file=sys.stderr, flush=True)
        return text(os.environ.get(arguments["name"], "unset"))
    if name == "give":
        return give(arguments["what"])
    if name == "slow":
        for step in range(3):
            progress = {"progressToken": params["_meta"]["progressToken"], "progress": step, "total": 3}
            if not arguments.get("quietly"):
                send(method="notifications/progress", params=progress)
            while not (FOLDER / f"step-{step}").exists():
                time.sleep(0.005)
    elif name == "crash":
        print("out of memory", file=sys.stderr, flush=True)
        os._exit(1)
    elif name == "grow":
        tools["sprout"] = "Is new."
        for meta in [{SUBSCRIPTION: listener} for listener in listeners] if MODERN else [{}]:
            send(method="notifications/tools/list_changed", params={"_meta": meta})
    elif name == "ask" and not MODERN:
        send(id="question", method="elicitation/create", params=FORM)
        return text(json.dumps(answers.get()["result"], sort_keys=True))
    elif name == "ask" and params.get("requestState") != "asked":
        questions = {"who": {"method": "elicitation/create", "params": FORM}}
        return {"resultType": "input_required", "inputRequests": questions, "requestState": "asked"}
    elif name == "ask":
        return text(json.dumps(params["inputResponses"]["who"], sort_keys=True))
    return text(f"{FOLDER.name} ran {name}")


def answer(request: Json) -> None:
    method, params = request["method"], request.get("params") or {}
    offered = {"capabilities": {"tools": {"listChanged": True}}}
    if method == "initialize" and not MODERN:
        result = {**offered, "protocolVersion": "2024-11-05", "serverInfo": {"name": "peer", "version": "1"}}
    elif method == "server/discover" and MODERN:
        result = {**offered, "supportedVersions": ["2026-07-28"]}
    elif method == "subscriptions/listen":
        listeners.append(request["id"])
        accepted = {"notifications": params["notifications"], "_meta": {SUBSCRIPTION: request["id"]}}
        return send(method="notifications/subscriptions/acknowledged", params=accepted)
    elif method == "tools/list":
        result = list_tools(params.get("cursor"))
    elif method == "tools/call":
        result = call(params)
    elif MODERN:
        return send(id=request["id"], error={"code": -32601, "message": "no such method"})
    else:
        os._exit(1)
    modern = {"resultType": "complete"} | ({} if method == "tools/call" else {"ttlMs": 0, "cacheScope": "private"})
    send(id=request["id"], result=(modern if MODERN else {}) | result)


def main() -> None:
    note(f"start {os.getpid()}")
    if "noisy" in QUIRKS:
        sys.stdout.buffer.write(b'Welcome to Peer \xff!\n{"level": 30, "msg": "listening"}\n')
        print(("x" * 127 + "\n") * 2048 + "last words", file=sys.stderr, flush=True)
    if "parent" in QUIRKS:
        note(f"start {subprocess.Popen(['sleep', '600']).pid}")
    if (FOLDER / "broken").exists():
        sys.exit(1)
    for line in sys.stdin:
        message = json.loads(line)
        if message.get("method") == "notifications/cancelled":
            note("cancelled")
        elif message.get("id") == "question":
            answers.put(message)
        elif "method" in message and "id" in message and "silent" not in QUIRKS:
            threading.Thread(target=answer, args=[message], daemon=True).start()
    note("end")


main()
