"""An ACP agent that does what its prompt lists.

Usage: agent.py FOLDER [QUIRK...] [acp | status --format json]

All that it receives is added to FOLDER/heard.jsonl. The last line of a prompt that begins with "[" is a
JSON list of steps, each [NAME, ARGUMENT...]; see `Agent.take`.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]
FOLDER, QUIRKS = Path(sys.argv[1]), sys.argv[2:]


def send(message: Json) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def note(message: Json) -> None:
    with (FOLDER / "heard.jsonl").open("a") as heard:
        heard.write(json.dumps({"pid": os.getpid(), **message}) + "\n")


def receive() -> Json:
    line = sys.stdin.readline()
    if not line:
        sys.exit(0)
    message: Json = json.loads(line)
    note(message)
    return message


class Agent:
    def __init__(self) -> None:
        self.session = ""
        self.config = {"model": "default[]", "mode": "agent"}
        self.is_cancelled = False
        self.last: Any = None

    def offer(self) -> Json:
        choices = {"model": ["default[]", "big", "small"], "mode": ["agent", "plan", "ask"]}
        if "older" in QUIRKS:
            modes = [{"id": mode, "name": mode} for mode in choices["mode"]]
            offer: Json = {"modes": {"currentModeId": self.config["mode"], "availableModes": modes}}
            if "lists-models" in QUIRKS:
                models = [{"modelId": model, "name": model} for model in choices["model"]]
                offer["models"] = {"currentModelId": self.config["model"], "availableModels": models}
            return offer
        options = [
            {"id": name, "name": name, "category": name, "type": "select", "currentValue": self.config[name]}
            | {"options": [{"value": value, "name": value} for value in values]}
            for name, values in choices.items()
        ]
        return {"configOptions": options}

    def update(self, kind: str, fields: Json) -> None:
        params = {"sessionId": self.session, "update": {"sessionUpdate": kind, **fields}}
        send({"method": "session/update", "params": params})

    def say(self, text: str) -> None:
        self.update("agent_message_chunk", {"content": {"type": "text", "text": text}})

    def ask(self, method: str, params: Json) -> None:
        terminal = {"terminalId": self.last["terminalId"]} if "terminalId" in (self.last or {}) else {}
        send({"id": "asked", "method": method, "params": {"sessionId": self.session, **terminal, **params}})
        while (message := receive()).get("id") != "asked":
            self.is_cancelled |= message.get("method") == "session/cancel"
        self.last = terminal | (message.get("result") or {})

    def take(self, name: str, *arguments: Any) -> None:
        if name == "say":
            self.say(*arguments)
        elif name == "update":
            self.update(*arguments)
        elif name == "ask":
            self.ask(*arguments)
        elif name == "notify":
            send({"method": arguments[0], "params": arguments[1]})
        elif name == "print":
            print(*arguments, flush=True)
        elif name == "write":
            Path(arguments[0]).write_text(arguments[1])
        elif name == "spawn":
            note({"pid": subprocess.Popen(["sleep", "600"]).pid})
        elif name == "await":
            while not (FOLDER / arguments[0]).exists():
                time.sleep(0.01)
        elif name == "await_cancel":
            while not self.is_cancelled:
                self.is_cancelled = receive().get("method") == "session/cancel"
        elif name == "hang":
            time.sleep(600)
        elif name == "die":
            print("out of memory", file=sys.stderr, flush=True)
            os._exit(9)

    def prompt(self, params: Json) -> Json:
        self.is_cancelled = False
        lines = [line for line in params["prompt"][0]["text"].splitlines() if line.startswith("[")]
        for step in json.loads(lines[-1]) if lines else [["say", "Done."]]:
            self.take(*step)
        return {"stopReason": "cancelled" if self.is_cancelled else "end_turn"}

    def enter(self, session: str, params: Json) -> Json:
        self.session = session
        for server in params["mcpServers"]:
            if server["name"] == "levpro" and "ignores-servers" not in QUIRKS:
                subprocess.run([server["command"], *server["args"]], input=b"", check=False)
        return self.offer()

    def answer(self, method: str, params: Json) -> Json:
        if method == "initialize":
            abilities = {"loadSession": "forgetful" not in QUIRKS, "mcpCapabilities": {"http": "http" in QUIRKS}}
            logins = [{"id": "cursor_login", "name": "Cursor"}] if "cursor" in QUIRKS else []
            return {"result": {"protocolVersion": 1, "agentCapabilities": abilities, "authMethods": logins}}
        if "logged-out" in QUIRKS:
            return {"error": {"code": -32000, "message": "Authentication required"}}
        if method == "session/new":
            session = f"session-{os.getpid()}"
            (FOLDER / session).touch()
            return {"result": {"sessionId": session, **self.enter(session, params)}}
        if method == "session/load":
            if not (FOLDER / params["sessionId"]).exists():
                return {"error": {"code": -32602, "message": "No such session"}}
            offer = self.enter(params["sessionId"], params)
            self.say("A replayed reply.")
            return {"result": offer}
        if method == "session/set_config_option":
            self.config[params["configId"]] = params["value"]
            return {"result": self.offer()}
        return {"result": self.prompt(params) if method == "session/prompt" else {}}


def main() -> None:
    if "status" in QUIRKS:
        print(json.dumps({"isAuthenticated": not (FOLDER / "logged-out").exists()}))
        return
    note({"cwd": os.getcwd(), "env": {name: os.environ.get(name) for name in ["LEVPRO_CHILD_DEPTH", "MY_API_KEY"]}})
    while "babbles" in QUIRKS:
        print("Welcome!", flush=True)
    if "silent" in QUIRKS:
        time.sleep(600)
    agent = Agent()
    while True:
        message = receive()
        if "id" in message and "method" in message:
            send({"id": message["id"], **agent.answer(message["method"], message["params"])})


main()
