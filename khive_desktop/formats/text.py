"""Reading a file as text, and text as JSON, with errors a person can act on."""

import json
from pathlib import Path
from typing import Any

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import MAX_NESTING

MAX_FILE_BYTES = 256 * 2**20


def read_text(path: Path, encoding: str | None, advice: str) -> str:
    """`advice` ends the message for a file that is not in `encoding`."""
    try:
        if path.exists() and not path.is_file():
            raise InvalidInput(f"{path} is not a file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InvalidInput(f"{path.name} is larger than {MAX_FILE_BYTES >> 20} MiB")
        return path.read_bytes().decode(encoding or "utf-8-sig").removeprefix("\ufeff")
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidInput(f"{path.name}, line {line}: the text is not {encoding or 'UTF-8'}; {advice}") from error
    except (LookupError, ValueError) as error:
        raise InvalidInput(f"{encoding} is not a text encoding; {advice}", field="encoding") from error


def parse_json(text: str, what: str) -> Any:
    # Not orjson, which would silently round an integer of more than 64 bits.
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InvalidInput(f"{what} is not valid JSON: {error}") from error
    except ValueError as error:
        raise InvalidInput(f"{what} holds an integer of more than 64 bits") from error
    except RecursionError:
        raise InvalidInput(f"{what} is nested more than {MAX_NESTING} levels deep") from None
