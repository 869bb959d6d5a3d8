"""The user's own vaults and Zotero library, to offer. The first page uses this, so it imports little."""

import asyncio
from pathlib import Path
from typing import NamedTuple

from khive_desktop.formats.obsidian_vaults import find_vaults
from khive_desktop.formats.zotero.places import find_data_folder


class Found(NamedTuple):
    path: Path
    is_zotero: bool = False

    @property
    def title(self) -> str:
        return "Your Zotero library" if self.is_zotero else f"Your vault “{self.path.name or self.path}”"

    @property
    def place(self) -> str:
        """From the home folder, where it is in that."""
        home = Path.home()
        return str("~" / self.path.relative_to(home) if self.path.is_relative_to(home) else self.path)

    @property
    def icon(self) -> str:
        return "bookshelf" if self.is_zotero else "folder-text-outline"


async def look_around(most: int) -> list[Found]:
    """Zotero comes last, and vaults that were opened longer ago make room for it."""
    vaults, zotero = await asyncio.to_thread(lambda: (find_vaults(), find_data_folder()))
    library = [Found(zotero, is_zotero=True)] if zotero else []
    return [*map(Found, vaults[: most - len(library)]), *library]
