"""What disks, crashes and other programs do to a store."""

import shutil
from contextlib import closing
from pathlib import Path

from khive_desktop.store.connection import connect
from khive_desktop.store.file import PAGE_BYTES
from khive_desktop.store.read_only import snapshot


def flip(path, page, at=1000):
    """Pages count from 1. Flipping twice mends it."""
    with path.open("rb+") as file:
        file.seek(place := (page - 1) * PAGE_BYTES + at)
        byte = file.read(1)[0]
        file.seek(place)
        file.write(bytes([byte ^ 1]))


def pages_of(path):
    return path.stat().st_size // PAGE_BYTES


def tamper(path, key, sql):
    with closing(connect(path, key, cache_mib=0)) as db:
        db.executescript(sql)


def as_after_a_crash(store, copy):
    """The files of an open store."""
    for suffix in ("", "-wal", "-shm"):
        shutil.copyfile(f"{store}{suffix}", f"{copy}{suffix}")
    return copy


def names_in(path, key):
    with snapshot(Path(path), key) as db:
        return sorted(name for (name,) in db.execute("SELECT name FROM entities"))
