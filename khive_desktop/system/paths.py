"""What a path may be."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

_VERBATIM = "\\\\?\\"
_LINK_TAGS = (0xA0000003, 0xA000000C)


def of_any_length(path: str | Path) -> Path:
    """The spelling under which Windows takes more than 260 characters, and names such as `aux.md`. Not for showing."""
    if sys.platform != "win32" or str(path).startswith(_VERBATIM):
        return Path(path)
    whole = os.path.abspath(path)  # noqa: PTH100 - also takes out "..", which this spelling would keep
    return Path(_VERBATIM + (f"UNC{whole[1:]}" if whole.startswith("\\\\") else whole))


def is_link(path: Path | os.DirEntry[str]) -> bool:
    """A junction is one too. What OneDrive keeps in its cloud is not, although Windows marks it in the same way."""
    with suppress(OSError):
        if sys.platform == "win32":
            return path.stat(follow_symlinks=False).st_reparse_tag in _LINK_TAGS
        return path.is_symlink()
    return False


def sqlite_address(path: Path) -> str:
    """Not `as_uri`, which makes a host of a network drive's server. SQLite refuses that."""
    whole = path.absolute().as_posix()
    return ("file://" if whole.startswith("/") else "file:///") + quote(os.fsencode(whole), safe="/:")
