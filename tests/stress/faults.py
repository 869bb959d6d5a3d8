"""Faults for the tests of the command line and the window."""

import resource
from contextlib import contextmanager

from khive_desktop.store.file import PAGE_BYTES
from tests.packs.client import Client

LONG_TEXT = "The tide comes in, and the tide goes out. " * 200


def flip(path, at):
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    path.write_bytes(content)


def damage_a_long_text(path, key):
    """The last page of the description of "Tides", which SQLCipher by itself would read as zeros."""
    with Client(path, key) as kg:
        kg.entity("Tides"), kg.entity("Moon")
    with Client(path, key) as kg:
        pages = kg.read(lambda reader: reader.db.execute("PRAGMA page_count").fetchone()[0])
        kg.write_unchecked(
            lambda tx: tx.db.execute("UPDATE entities SET description = ? WHERE name = 'Tides'", [LONG_TEXT])
        )
    # The text went to the two new pages at the file's end.
    flip(path, (pages + 1) * PAGE_BYTES + 100)


@contextmanager
def files_limited_to(size):
    """For this process and its children. Unlike a small disk, it needs no privilege."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
