"""`kg://<remote>/<namespace>/<id>`: how an entity of another graph is referred to."""

import re
from typing import NamedTuple

from khive_desktop.model.errors import InvalidInput

_NAME = re.compile(r"(?!.*\.\.)\w[\w.-]{0,59}")
_REFERENCE = re.compile(r"kg://([^/]+)/([^/]+)/([^/]+)")


class RemoteReference(NamedTuple):
    remote: str
    namespace: str
    id: str

    @classmethod
    def parse(cls, text: str) -> "RemoteReference | None":
        return cls(*found.groups()) if (found := _REFERENCE.fullmatch(text.strip())) else None


def check_remote_name(name: str) -> str:
    """It names a folder. What was typed in its place may be a URL with a password, and is not repeated."""
    if not _NAME.fullmatch(name):
        rule = "up to 60 letters, digits, '_', '-' and single dots, and starts with a letter or digit"
        raise InvalidInput(f"a remote's name is {rule}", field="remote")
    return name


def read_only_remote(remote: str, namespace: str) -> InvalidInput:
    message = f"cross-namespace write: the remote {remote} is read-only; import it to change a copy"
    return InvalidInput(message, reason="cross_namespace_write", namespace=namespace)
