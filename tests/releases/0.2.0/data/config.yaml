# Written by LevPro Desktop before each turn. Changes made here are not kept.
version: 1
mcp:
  external_path: /mnt/home/data/mcp.json
agents:
  assistant:
    prompt_files:
    - /mnt/home/data/prompts/assistant.md
    - /mnt/home/data/prompts/mcp.md
    - /mnt/home/data/prompts/user.md
  planner:
    prompt_files:
    - /mnt/home/data/prompts/planner.md
    - /mnt/home/data/prompts/user.md
