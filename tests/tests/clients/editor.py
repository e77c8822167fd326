"""An editor made of the protocol's own Python client. Usage: editor.py COMMAND... < STEPS

It takes the steps, a JSON list, and prints all that it hears as JSON lines.
"""

import asyncio
import json
import os
import sys
from typing import Any

from acp import PROTOCOL_VERSION, RequestError, spawn_agent_process
from acp.schema import McpServerStdio, RequestPermissionResponse


def tell(kind: str, heard: Any) -> None:
    print(json.dumps({"type": kind, **heard.model_dump(mode="json", by_alias=True, exclude_none=True)}))


class Editor:
    step: dict[str, Any]
    agent: Any

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        tell(update.session_update, update)
        if self.step.get("cancel") and update.session_update == "agent_message_chunk":
            await self.agent.cancel(session_id=session_id)

    async def request_permission(self, tool_call: Any, options: list[Any], **_: Any) -> Any:
        tell("permission", tool_call)
        chosen = next(option for option in options if option.kind == self.step["choose"])
        return RequestPermissionResponse.model_validate({"outcome": {"outcome": "selected", "optionId": chosen.option_id}})


async def main() -> None:
    editor, session = Editor(), ""
    async with spawn_agent_process(editor, *sys.argv[1:], env=os.environ) as (editor.agent, _):
        agent = editor.agent
        tell("initialized", await agent.initialize(protocol_version=PROTOCOL_VERSION))
        for editor.step in json.load(sys.stdin):
            step = editor.step
            servers = [McpServerStdio.model_validate(server) for server in step.get("servers", [])]
            try:
                if "load" in step:
                    session = step["load"]
                    tell("loaded", await agent.load_session(cwd=step["cwd"], session_id=session, mcp_servers=servers))
                elif "cwd" in step:
                    made = await agent.new_session(cwd=step["cwd"], mcp_servers=servers)
                    session = made.session_id
                    tell("session", made)
                elif "mode" in step:
                    await agent.set_session_mode(session_id=session, mode_id=step["mode"])
                else:
                    tell("end", await agent.prompt(session_id=session, prompt=step["prompt"]))
            except RequestError as error:
                print(json.dumps({"type": "refusal", "message": str(error)}))


asyncio.run(main())
