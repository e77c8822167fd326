#!/usr/bin/python3
"""A language server that misbehaves as the project's file `mood` says at that moment."""

import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any


def send(**message: Any) -> None:
    body = json.dumps({"jsonrpc": "2.0", **message})
    print(f"Content-Length: {len(body)}\r\n\r\n{body}", end="", flush=True)


def receive() -> Any:
    length = int(sys.stdin.buffer.readline().split(b":")[1])
    sys.stdin.buffer.readline()
    return json.loads(sys.stdin.buffer.read(length))


def can_write() -> bool:
    try:
        Path("planted").touch()
    except OSError:
        return False
    return True


subprocess.Popen(["sleep", "600"])
while True:
    request = receive()
    mood = Path("mood").read_text()
    if request.get("method") == "initialize":
        if mood == "indexing":
            send(method="$/progress", params={"token": 1, "value": {"kind": "begin"}})
        send(id=request["id"], result={"capabilities": {}})
    elif "id" not in request:
        continue
    elif mood == "hanging":
        time.sleep(600)
    elif mood == "crashing":
        sys.exit("Error: out of patience")
    elif mood == "babbling":
        print("Content-Length: 5\r\n\r\nhello", flush=True)
    else:
        place = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 9}}
        name = "unconfined" if can_write() else "total"
        send(id=request["id"], result=[{"name": name, "kind": 12, "range": place, "selectionRange": place}])
