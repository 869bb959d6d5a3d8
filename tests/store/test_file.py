import os
import random
import re
import shutil
import sqlite3
import unicodedata
from contextlib import closing

import pytest
import sqlcipher3
from argon2.low_level import Type, hash_secret_raw

from khive_desktop import InvalidInput, NotFound, StorageError, WrongKey, create_store, open_store
from khive_desktop.store import file, schema
from khive_desktop.store.keys import StoreKey
from tests.packs.client import Client
from tests.privacy import is_private


def files_beside(path):
    return {each.name: each.read_bytes() for each in path.parent.iterdir() if each.is_file()}


def bare_client(path, recovery_key):
    db = sqlcipher3.connect(path, isolation_level=None)
    db.execute(f"PRAGMA key = \"x'{recovery_key.replace('-', '')}'\"")
    return closing(db)


def test_the_recovery_key_is_argon2id_of_the_passphrase_and_the_first_16_bytes(store_path, store_key, passphrase):
    salt = store_path.read_bytes()[:16]
    raw = hash_secret_raw(passphrase.encode(), salt, 3, 256 * 1024, 2, 32, Type.ID)
    assert re.fullmatch(r"[0-9A-F]{8}(-[0-9A-F]{8}){7}", store_key.recovery_key)
    assert bytes.fromhex(store_key.recovery_key.replace("-", "")) == raw
    assert raw.hex() not in repr(store_key)
    assert repr(raw) not in repr(store_key)


def test_a_passphrase_opens_a_renamed_copy_however_its_accents_are_composed(store_path, passphrase, tmp_path):
    decomposed = unicodedata.normalize("NFD", passphrase)
    assert decomposed != passphrase
    name = "é ?#%20.khive" if os.name == "posix" else "é #%20.khive"
    with open_store(shutil.copy(store_path, tmp_path / name), decomposed) as registry:
        assert registry.runtime.store.path.name == name


@pytest.mark.parametrize("typed", [str, str.lower, lambda key: f" {key.replace('-', ' ')}\n"])
def test_the_recovery_key_opens_the_store(store_path, store_key, typed):
    assert file.find_key(store_path, typed(store_key.recovery_key)) == store_key


def test_any_sqlcipher_client_reads_the_store_with_the_recovery_key(kg, store_path, store_key):
    kg.entity("Ada")
    with bare_client(store_path, store_key.recovery_key) as db:
        assert db.execute("SELECT name FROM entities").fetchall() == [("Ada",)]


def test_a_new_store_is_one_private_file_with_a_salt_of_its_own(tmp_path, passphrase, store_key):
    path = tmp_path / "new" / "graph.khive"
    assert create_store(path, passphrase) != store_key.recovery_key
    assert list(path.parent.iterdir()) == [path]
    assert is_private(path)


@pytest.mark.parametrize("taken", ["graph.khive", "graph.khive-wal"])
def test_a_new_store_never_takes_the_place_of_another(tmp_path, taken):
    (tmp_path / taken).write_bytes(b"precious")
    with pytest.raises(InvalidInput, match=taken):
        create_store(tmp_path / "graph.khive", "secret")
    assert files_beside(tmp_path / taken) == {taken: b"precious"}


def test_a_file_that_appears_while_the_key_is_derived_is_kept(tmp_path, monkeypatch, store_key):
    path = tmp_path / "graph.khive"
    monkeypatch.setattr(StoreKey, "fresh", lambda passphrase: path.write_bytes(b"first") and store_key)
    with pytest.raises(InvalidInput, match="already exists"):
        create_store(path, "secret")
    assert files_beside(path) == {path.name: b"first"}


@pytest.mark.parametrize(("name", "secret", "cause"), [("a.khive", "", "empty"), (":memory:", "x", "needs no making")])
def test_a_store_needs_a_passphrase_and_a_file(tmp_path, monkeypatch, name, secret, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InvalidInput, match=cause):
        create_store(name, secret)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("secret", ["wrong", "0" * 64, None])
def test_a_wrong_passphrase_changes_nothing(store_path, secret, capfd):
    before = files_beside(store_path)
    with pytest.raises(WrongKey, match=r"wrong passphrase for graph.khive|graph.khive is locked"):
        open_store(store_path, secret)
    assert files_beside(store_path) == before
    assert capfd.readouterr().err == ""


def plain_sqlite(store):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE t (x)")
        return db.serialize()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda store: b"", "it is empty"),
        (lambda store: b"name\nAda\n", "another kind of file"),
        (plain_sqlite, "another kind of file"),
        (lambda store: store[:-100], "cut short"),
        (lambda store: store[: 4096 * 8], "damaged"),
        (lambda store: random.Random(1).randbytes(8192), "not a khive store"),
    ],
)
def test_a_file_that_is_no_store_is_named_and_left_alone(store_path, store_key, make, cause):
    store_path.write_bytes(content := make(store_path.read_bytes()))
    with pytest.raises(StorageError, match=cause):
        open_store(store_path, store_key.recovery_key)
    assert store_path.read_bytes() == content


def test_a_missing_file_is_not_made_and_a_folder_is_no_store(tmp_path):
    with pytest.raises(NotFound, match="no store at"):
        open_store(tmp_path / "missing.khive", "secret")
    with pytest.raises(StorageError, match="not a file"):
        open_store(tmp_path, "secret")
    assert not list(tmp_path.iterdir())


def test_another_programs_encrypted_database_is_refused(tmp_path, store_key):
    with bare_client(tmp_path / "other.db", store_key.recovery_key) as db:
        db.execute("CREATE TABLE t (x)")
    before = files_beside(tmp_path / "other.db")
    with pytest.raises(StorageError, match="another program's database"):
        open_store(tmp_path / "other.db", store_key.recovery_key)
    assert files_beside(tmp_path / "other.db") == before


def test_a_damaged_page_is_reported_when_it_is_read(store_path, store_key):
    with bare_client(store_path, store_key.recovery_key) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'entities'").fetchone()
    with store_path.open("r+b") as stored:
        stored.seek(page * 4096 - 2000)
        stored.write(b"damage")
    with Client(store_path, store_key) as kg, pytest.raises(StorageError, match="damaged"):
        kg.stats()


def test_a_store_from_a_newer_version_is_left_alone(store_path, store_key):
    with bare_client(store_path, store_key.recovery_key) as db:
        db.execute(f"PRAGMA user_version = {len(schema.MIGRATIONS) + 1}")
    before = files_beside(store_path)
    with pytest.raises(StorageError, match="newer version"):
        open_store(store_path, store_key.recovery_key)
    assert files_beside(store_path) == before


def tables(kg):
    return kg.read(lambda reader: {name for (name,) in reader.db.execute("SELECT name FROM sqlite_schema")})


def test_migrations_run_once_in_order_and_leave_the_journal_usable(kg, monkeypatch):
    kg.delete(id=kg.entity("Ada"), hard=True)
    later = ["CREATE TABLE a (x); ALTER TABLE entities ADD COLUMN extra TEXT", "ALTER TABLE a RENAME TO b"]
    monkeypatch.setattr(schema, "MIGRATIONS", schema.MIGRATIONS + later)
    kg.restart()
    kg.restart()
    assert tables(kg) & {"a", "b"} == {"b"}
    kg.undo()
    assert kg.names() == ["Ada"]


def test_a_migration_that_fails_leaves_the_format_as_it_was(kg, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "CREATE TABLE half (x); SELECT missing"])
    with pytest.raises(StorageError, match="missing"):
        kg.restart()
    monkeypatch.undo()
    kg.restart()
    assert "half" not in tables(kg)


def test_a_migration_waits_until_nobody_else_has_the_store_open(kg, store_path, store_key, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "CREATE TABLE later (x)"])
    with pytest.raises(StorageError, match="close the other programs"):
        Client(store_path, store_key)
    assert "later" not in tables(kg)


def test_a_closed_store_leaves_an_empty_lock_file_and_refuses_calls(kg, store_path):
    kg.entity("Ada")
    kg.registry.close()
    assert files_beside(store_path) == {"graph.khive": store_path.read_bytes(), "graph.khive-lock": b""}
    with pytest.raises(StorageError, match="closed"):
        kg.stats()
