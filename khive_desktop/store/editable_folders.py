"""The folders whose files the owner has allowed to be edited.

Like trust in an agent, this is outside the journal and every export, so no redo, import or restore can grant it.
"""

from khive_desktop.store.preferences import read_preference, write_preference
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction

_NAME = "editable_folders"


def allowed(reader: Reader) -> dict[str, str]:
    """By each folder's id, the place for which it was allowed."""
    return read_preference(reader, _NAME) or {}


def allow_only(tx: Transaction, places: dict[str, str]) -> None:
    if places != allowed(tx):
        write_preference(tx, _NAME, places)


def withdraw(tx: Transaction, folder_id: str) -> None:
    allow_only(tx, {each: place for each, place in allowed(tx).items() if each != folder_id})
