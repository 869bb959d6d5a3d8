"""SQLite's locks hold whatever else in the process opens the store's files, as a file dialog does."""

import subprocess
import sys
from contextlib import closing

import pytest

from khive_desktop.store import checking, file
from khive_desktop.store.connection import connect, transaction
from tests.packs.client import Client

# It knows nothing of this program, so its locks are of the ordinary kind.
PLAIN_CLIENT = """
import sys, sqlcipher3
db = sqlcipher3.connect(sys.argv[1], timeout=0, isolation_level=None)
db.execute(sys.argv[2])
try:
    print(db.execute(sys.argv[3]).fetchone())
except sqlcipher3.OperationalError as error:
    print(error)
db.close()
"""


def open_and_close_all(store):
    for each in store.parent.iterdir():
        each.open("rb").close()


@pytest.fixture
def plain_client(store_path, store_key):
    def ask(sql):
        command = [sys.executable, "-c", PLAIN_CLIENT, store_path, store_key.pragma, sql]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    return ask


def test_a_program_that_comes_and_goes_leaves_the_live_log_alone(store_path, store_key):
    request = [sys.executable, "-m", "khive_desktop", "request", 'create(kind="concept", name="Theirs")']
    with Client(store_path, store_key) as kg, pytest.MonkeyPatch.context() as patch:
        patch.setenv("KHIVE_PASSPHRASE", store_key.recovery_key)
        kg.entity("Before")
        open_and_close_all(store_path)
        subprocess.run([*request, "--db", store_path], check=True, capture_output=True)
        assert store_path.with_name("graph.khive-wal").exists()
        kg.entity("After")
    assert checking.is_sound(checking.check(store_path, store_key))
    with Client(store_path, store_key) as kg:
        assert sorted(kg.names()) == ["After", "Before", "Theirs"]


def test_a_write_under_way_keeps_other_writers_out(store_path, store_key, plain_client):
    with closing(connect(store_path, store_key, cache_mib=1)) as db:
        with transaction(db):
            open_and_close_all(store_path)
            assert plain_client("BEGIN IMMEDIATE") == "database is locked"
        assert plain_client("BEGIN IMMEDIATE") == "None"


def test_a_read_under_way_keeps_its_snapshot(kg, store_path, store_key, plain_client):
    kg.entity("Before")
    with closing(connect(store_path, store_key, cache_mib=1)) as db, transaction(db, "DEFERRED"):
        db.execute("SELECT 1 FROM steps").fetchall()
        kg.entity("After")
        open_and_close_all(store_path)
        assert plain_client("PRAGMA wal_checkpoint(TRUNCATE)").startswith("(1,")
        assert db.execute("SELECT name FROM entities").fetchall() == [("Before",)]


def test_closing_one_connection_leaves_the_locks_of_another(store_path, store_key, plain_client):
    first, second = (connect(store_path, store_key, cache_mib=1) for _ in range(2))
    with closing(second):
        first.close()
        open_and_close_all(store_path)
        assert plain_client("PRAGMA journal_mode = DELETE") == "database is locked"
    assert [each.name for each in store_path.parent.iterdir()] == ["graph.khive"]


def test_an_open_store_is_still_known_to_be_open(kg, store_path, store_key):
    open_and_close_all(store_path)
    taking = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN EXCLUSIVE')"
    done = subprocess.run([sys.executable, "-c", taking, f"{store_path}-lock"], capture_output=True, check=False)
    assert b"database is locked" in done.stderr


FORKING = """
import os, sys
from pathlib import Path
from khive_desktop.store import connection, file
path = Path(sys.argv[1])
key = file.find_key(path, sys.argv[2])
db = connection.connect(path, key, cache_mib=1)
db.execute("BEGIN IMMEDIATE")
if not os.fork():
    db.close()
    os._exit(0)
os.wait()
if not os.fork():
    print("forked twice", flush=True)
sys.stdin.read()
"""


@pytest.mark.unix
def test_a_forked_child_neither_drops_the_locks_nor_keeps_them(store_path, store_key, plain_client):
    command = [sys.executable, "-c", FORKING, store_path, store_key.recovery_key]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline()
        assert plain_client("BEGIN IMMEDIATE") == "database is locked"
        parent.kill()
        parent.wait()
        assert plain_client("BEGIN IMMEDIATE") == "None"


def test_a_store_of_any_name_is_not_exported_over(store_path, store_key):
    renamed = store_path.rename(store_path.with_name("graph.json"))
    with Client(renamed, store_key):
        assert file.is_part_of_a_store(renamed)
        assert file.is_part_of_a_store(renamed.with_name("graph.json-wal"))
        assert not file.is_part_of_a_store(renamed.with_name("other.json"))
