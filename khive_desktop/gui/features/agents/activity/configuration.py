"""What to paste into an MCP client. It holds no secret."""

import json
import shlex
import sys
from pathlib import Path

_SERVER = "khive"


def command(store: Path, name: str) -> list[str]:
    """By full paths, since a client starts it in another folder and with another PATH."""
    program = [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-P", "-m", "khive_desktop"]
    return [*program, "mcp", "--db", str(store), f"--actor={name}"]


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


FORMS = {"JSON": as_json, "TOML": as_toml, "Command": shlex.join}
