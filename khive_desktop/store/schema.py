"""The numbered migrations in `migrations/`. A store's format is the number of the last one applied."""

from importlib.resources import files
from itertools import groupby

from khive_desktop.model.errors import StorageError
from khive_desktop.model.pages import link_key
from khive_desktop.model.prose import is_file_path, page_prose
from khive_desktop.model.text import indexed
from khive_desktop.store.connection import Connection

APPLICATION_ID = int.from_bytes(b"khiv")

_SCRIPTS = sorted((files("khive_desktop.store") / "migrations").iterdir(), key=lambda script: script.name)
#: The scripts that share a number make one migration, and run in the order of their names.
MIGRATIONS = [
    "\n".join(script.read_text("utf-8") for script in scripts)
    for _, scripts in groupby(_SCRIPTS, key=lambda script: script.name[:4])
]


def format_of(db: Connection) -> int:
    """Refuses a format newer than this program's."""
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise StorageError(
            f"this store was written by a newer version of khive desktop (format {version}; this version reads up to "
            f"{len(MIGRATIONS)}). Update the program to open it"
        )
    return version


def is_current(db: Connection) -> bool:
    return format_of(db) == len(MIGRATIONS)


def migrate(db: Connection) -> None:
    done = format_of(db)
    db.create_function("index_form", 1, indexed)
    for function in (is_file_path, page_prose, link_key):
        db.create_function(function.__name__, 1, function)
    for number, script in enumerate(MIGRATIONS[done:], done + 1):
        stamp = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {number}"
        try:
            db.executescript(f"BEGIN IMMEDIATE; {script}; {stamp}; COMMIT")
        finally:
            db.rollback()
