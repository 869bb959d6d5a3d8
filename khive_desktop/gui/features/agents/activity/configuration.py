"""What to paste into an MCP client. It holds no secret."""

import json
from pathlib import Path

from khive_desktop.system.command_line import as_typed, own_command

_SERVER = "khive"


def command(store: Path, name: str) -> list[str]:
    return [*own_command(), "mcp", "--db", str(store), f"--actor={name}"]


def _quoted(value: str | list[str]) -> str:
    """JSON and TOML spell these alike."""
    return json.dumps(value, ensure_ascii=False)


def as_json(words: list[str]) -> str:
    program = _quoted(words[0])
    arguments = _quoted(words[1:])
    server = f'"{_SERVER}": {{\n      "command": {program},\n      "args": {arguments}\n    }}'
    return f'{{\n  "mcpServers": {{\n    {server}\n  }}\n}}'


def as_toml(words: list[str]) -> str:
    program = _quoted(words[0])
    arguments = _quoted(words[1:])
    return f"[mcp_servers.{_SERVER}]\ncommand = {program}\nargs = {arguments}"


FORMS = {"JSON": as_json, "TOML": as_toml, "Command": as_typed}
