"""The backups that a store can go back to, and the keys that open them. Use them on a thread."""

import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from khive_desktop.host.boot import remembered_unless_locked
from khive_desktop.model.errors import KhiveError
from khive_desktop.store import file
from khive_desktop.store.backups.contents import contents_of
from khive_desktop.store.backups.restoring import known_key
from khive_desktop.store.backups.shelves import Occasion, automatic_backups, salt_of
from khive_desktop.store.keys import StoreKey


@dataclass(eq=False)
class Choice:
    """`holds` says what is in it, once its `key` is known, or `fault` why it cannot be restored."""

    path: Path
    made_at: datetime
    size: int
    salt: bytes | None
    #: None for a file that the user picked.
    occasion: Occasion | None
    key: StoreKey | None = None
    holds: str = ""
    fault: str = ""
    was_looked_at: bool = False


class Choices:
    """`store_key` is known only if the store is open."""

    def __init__(self, store: Path, store_key: StoreKey | None) -> None:
        self.store = store
        self.store_key = store_key
        self.store_salt = salt_of(store)
        self.store_exists = os.path.lexists(store)
        self.all = [
            Choice(each.path, each.made_at, each.size, each.salt, each.occasion) for each in automatic_backups(store)
        ]
        self._keys: dict[bytes, StoreKey | None] = {}

    def picked(self, path: Path) -> Choice:
        salt = file.read_salt(path)
        with file.file_errors("read", path):
            status = path.stat()
        return Choice(path, datetime.fromtimestamp(status.st_mtime).astimezone(), status.st_size, salt, None)

    def unlock(self, choice: Choice, secret: str) -> None:
        key = file.find_key(choice.path, secret)
        self._keys[key.salt] = key
        self.look_at(choice)

    def look_at(self, choice: Choice) -> None:
        try:
            if (salt := file.read_salt(choice.path)) not in self._keys:
                known = self.store_key and known_key(choice.path, self.store, self.store_key)
                self._keys[salt] = known or remembered_unless_locked(choice.path)
            if (key := self._keys[salt]) and file.fits(choice.path, key):
                contents = contents_of(choice.path, key)
                choice.holds = f"{contents} · last step: {contents.last_step}" if contents.last_step else str(contents)
                choice.key = key
        except KhiveError as error:
            choice.fault = error.reason
        choice.was_looked_at = True
