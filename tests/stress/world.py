"""A person's folder: a store, its secondary backend, its backups and its settings. And what can be seen in it."""

import hashlib
import json
import os
import re
import shutil
from contextlib import contextmanager, suppress
from typing import NamedTuple

from khive_desktop.host.config import read_config
from khive_desktop.host.passphrase import secondaries_of
from khive_desktop.model.errors import StorageError, WrongKey
from khive_desktop.store import checking, file, rekeying, schema
from khive_desktop.store.backups import shelves
from khive_desktop.store.read_only import snapshot
from khive_desktop.store.reader import Reader
from tests.packs.client import Client, contents_of

_CONFIG = """
backends = [{name = "main"}, {name = "mail", path = "mail.khive"}]
packs.comm.backend = "mail"
"""
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TIME_OR_TOKEN = re.compile(r"\b\d{16}\b|(?<= )[0-9a-f]{8}\b|\d{4}-\d\d-\d\dT[\d:.]+Z")
_BELONGS = re.compile(
    r"(graph|mail)\.khive(-lock)?|config\.toml|settings|settings/khive-desktop(/backups(\.json|/[^/.]+)?)?"
    rf"|khive-backups(/[^/.]+)?|.*/{shelves.LABEL}"
)


class Sight(NamedTuple):
    """Digests, which are equal for two runs of the same acts."""

    secret: str
    rows: str
    steps: str
    rows_after_undo: str
    mail: str
    last_backup: str | None
    has_backup_before_upgrade: bool


def digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def rows_of(reader):
    """Every journaled row. Ids are drawn at random and times move on, so ids become seqs, and times go."""
    rows = contents_of(reader)
    seqs = {row["id"]: str(seq) for seq, row in rows.items() if "id" in row}
    text = _UUID.sub(lambda found: seqs.get(found[0], ""), json.dumps(rows))
    return digest(json.dumps(json.loads(_TIME_OR_TOKEN.sub("0", text), object_hook=_in_order), sort_keys=True))


def _in_order(fields):
    """What a page's links have sought is stored in order, and some of it is ids."""
    return fields | {"sought": sorted(fields["sought"])} if "sought" in fields else fields


def steps_of(reader):
    steps = reader.db.execute("SELECT id, name, kind, target, undone FROM steps").fetchall()
    return digest([steps, reader.db.execute("SELECT content_ref FROM blobs ORDER BY 1").fetchall()])


def faults_in(path, key):
    return [fault for finding in checking.check(path, key) for fault in finding.faults or ()]


def heed(outcome):
    """A caution is judged as a refusal is."""
    if outcome.cautions:
        raise StorageError(" ".join(outcome.cautions))


class World:
    """`secrets` are all the passphrases that the store may come to have."""

    def __init__(self, folder, secrets, *, has_secondary=False):
        self.folder, self.secrets, self.has_secondary = folder / "home", secrets, has_secondary
        self.path, self.inputs = self.folder / "graph.khive", folder
        self.kg = self.key = self.secret = None
        #: Rows that must stay, in the store or in a backup.
        self.precious = None
        self._backups_seen = {}
        self.folder.mkdir(parents=True)
        (self.folder / "config.toml").write_text(_CONFIG if has_secondary else "")
        self.config = read_config(self.folder / "config.toml")
        os.environ.update(dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(self.folder / "settings")))

    def key_of(self, path):
        for secret in self.secrets[:-1]:
            with suppress(WrongKey):
                return secret, file.find_key(path, secret)
        return self.secrets[-1], file.find_key(path, self.secrets[-1])

    def secondaries(self):
        return secondaries_of(self.config, self.path, self.key)

    def open(self):
        """As the window does."""
        self.close()
        self.secret, self.key = self.key_of(self.path)
        if rekeying.is_unfinished(self.path, self.key):
            heed(rekeying.finish(self.path, self.key, self.secondaries()))
        self.kg = Client(self.path, self.key, config=self.config, no_embed=True)

    def close(self):
        if self.kg:
            self.kg.registry.close()
        self.kg = None

    def id(self, name):
        return self.kg.get(id=name)["id"]

    def backups(self):
        return shelves.automatic_backups(self.path)

    def litter(self):
        found = (path for path in self.folder.rglob("*") if not shelves.is_backup(path))
        return sorted(name for path in found if not _BELONGS.fullmatch(name := str(path.relative_to(self.folder))))

    def keep(self, name):
        """While the store is open, this is what a crash would leave."""
        shutil.copytree(self.folder, self.inputs / name)

    def go_back(self, name):
        shutil.rmtree(self.folder)
        shutil.copytree(self.inputs / name, self.folder)

    @contextmanager
    def leaving_no_trace(self):
        """So the next process finds the files just as the last one left them."""
        self.folder.rename(aside := self.inputs / "aside")
        shutil.copytree(aside, self.folder)
        try:
            yield
        finally:
            self.close()
            shutil.rmtree(self.folder)
            aside.rename(self.folder)

    def look(self):
        """Fails unless the store and each backup open and pass `check`, and redo takes back undo."""
        with self.leaving_no_trace():
            held = {backup: self._look_in(backup.path) for backup in self.backups()}
            last = next((rows for backup, rows in held.items() if backup.occasion == "backup"), None)
            self.open()
            kg, stores = self.kg, [each.store for each in self.kg.registry.backends]
            assert {backup.salt for backup in self.backups()} <= {self.key.salt}, "a backup has an old passphrase"
            for store in stores:
                assert store.key == self.key, f"{store.path.name} has an old passphrase"
                assert not (faults := faults_in(store.path, store.key)), faults
            rows, steps = kg.read(rows_of), kg.read(steps_of)
            mail = digest([note["content"] for note in kg.items("message")] if self.has_secondary else None)
            assert self.precious in (None, rows, *held.values()), "the store was replaced without being set aside"
            kg.undo()
            undone = kg.read(rows_of)
            kg.redo()
            assert kg.read(rows_of) == rows, "redo did not take back undo"
            is_upgraded_safely = any(backup.occasion == "before-upgrade" for backup in self.backups())
            return Sight(self.secret, rows, steps, undone, mail, last, is_upgraded_safely)

    def _look_in(self, backup):
        if (content := hashlib.sha256(backup.read_bytes()).digest()) not in self._backups_seen:
            _, key = self.key_of(backup)
            assert not (faults := faults_in(backup, key)), faults
            with snapshot(backup, key) as db:
                self._backups_seen[content] = rows_of(Reader(db)) if schema.is_current(db) else "of an older format"
        return self._backups_seen[content]
