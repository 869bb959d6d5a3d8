"""The images of a folder: finding one that a page names, and placing one that was pasted."""

import os
import posixpath
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from unicodedata import normalize
from urllib.parse import quote

import orjson

from khive_desktop.model.attachments import free_role
from khive_desktop.model.errors import InvalidInput
from khive_desktop.packs.desktop.pages.files import replacing
from khive_desktop.packs.desktop.pages.files.permission import check_editable
from khive_desktop.packs.desktop.pages.folders.folder import Folder
from khive_desktop.store.file import file_errors
from khive_desktop.store.transaction import Transaction
from khive_desktop.system.paths import of_any_length

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".svg", ".tif", ".tiff")
MAX_IMAGE_BYTES = 64 * 2**20


def _compared(path: str) -> str:
    return normalize("NFC", path).casefold()


class FolderImages:
    """It lists the folder at most once, and only for a name that is neither a path from the page nor from the top."""

    def __init__(self, root: str) -> None:
        self._root = str(of_any_length(root))

    def find(self, name: str, page_path: str) -> Path | None:
        for path in (posixpath.join(posixpath.dirname(page_path), name), name.lstrip("/")):
            if file := self._file_at(posixpath.normpath(path)):
                return file
        ending = f"/{_compared(name)}"
        namesakes = self._by_name.get(posixpath.basename(ending), ())
        paths = [path for path in namesakes if f"/{_compared(path)}".endswith(ending)]
        return self._file_at(min(paths, key=lambda path: (path.count("/"), path))) if paths else None

    def _file_at(self, path: str) -> Path | None:
        with suppress(InvalidInput, OSError, ValueError):
            if (file := replacing.inside(self._root, path)).is_file():
                return file
        return None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for inside, folders, names in os.walk(self._root):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for name in names:
                if name.lower().endswith(IMAGE_SUFFIXES):
                    found.setdefault(_compared(name), []).append(Path(inside, name).relative_to(self._root).as_posix())
        return found


def bytes_of_image(file: Path) -> bytes | None:
    """None if it cannot be read, or is too large."""
    with suppress(OSError):
        if file.stat().st_size <= MAX_IMAGE_BYTES:
            return file.read_bytes()
    return None


def _home_of_images(root: Path, page_path: str) -> str:
    """Where the user's other program would put one."""
    beside = posixpath.dirname(page_path)
    if (root / "logseq").is_dir():
        return "assets"
    if not (root / ".obsidian").is_dir():
        return beside
    chosen = ""
    with suppress(OSError, ValueError, LookupError, TypeError):
        chosen = str(orjson.loads((root / ".obsidian" / "app.json").read_bytes())["attachmentFolderPath"])
    return posixpath.join(beside, chosen) if chosen == "." or chosen.startswith("./") else chosen.strip("/")


def place_image(tx: Transaction, folder: Folder, page_path: str, name: str, data: bytes) -> str:
    """Returns the Markdown that shows it in that page."""
    check_editable(tx, folder)
    root = Path(folder.path)
    home = posixpath.normpath(_home_of_images(root, page_path))
    place = replacing.inside(folder.path, home)
    with file_errors("write in", place):
        # Not the folder itself, which may be on a drive that is away.
        root.stat()
        place.mkdir(parents=True, exist_ok=True)
        name = free_role(name, {each.name for each in place.iterdir()})
    replacing.create(place / name, data)
    if (root / ".obsidian").is_dir():
        return f"![[{name}]]"
    return f"![]({quote(posixpath.relpath(f'/{home}/{name}', posixpath.dirname(f'/{page_path}')))})"
