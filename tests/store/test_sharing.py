"""Readers beside a writer, and several processes on one store."""

import asyncio
import subprocess
import sys
import threading

import pytest

from khive_desktop.model.errors import WriterBusy
from khive_desktop.model.steps import Author
from khive_desktop.store import connection
from tests.packs.client import Client
from tests.waiting import until

PRELUDE = """
import asyncio, os, sys
from khive_desktop import open_store
from khive_desktop.model.steps import Author
registry = open_store(*sys.argv[1:])
def call(verb, **params):
    return asyncio.run(registry.dispatch(verb, params))
"""


@pytest.fixture
def other_process(store_path, store_key):
    def start(script):
        command = [sys.executable, "-c", f"{PRELUDE}\n{script}\nregistry.close()", store_path, store_key.recovery_key]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    return start


def test_two_processes_write_at_once_and_either_can_undo(kg, other_process):
    with other_process("print(flush=True)\nfor n in range(40): call('create', kind='concept', name=f't{n}')") as other:
        other.stdout.readline()
        kg.entities(*(f"o{n}" for n in range(40)))
    assert (other.returncode, len(set(kg.names()))) == (0, 80)
    for _ in range(80):
        kg.undo()
    assert kg.contents() == {}


async def test_another_process_is_heard_and_fires_the_same_hooks(registry, other_process):
    heard, notes = [], []
    registry.runtime.store.changed.connect(heard.append)
    registry.runtime.note_mutation_hooks.append(notes.append)
    registry.runtime.store.follow_other_processes()
    with other_process("print(call('create', kind='note', content='x')['id'])\ncall('desktop.undo')") as other:
        await until(lambda: len(heard) == 2)
        assert notes == [other.stdout.readline().strip()] * 2
    assert [changed.step.kind for changed in heard] == ["change", "undo"]


KILLED_MID_WRITE = """
call('create', kind='concept', name='Committed')
def job(tx):
    registry.runtime.add_entity(tx, 'concept', 'Half done')
    os.kill(os.getpid(), 9)
asyncio.run(registry.runtime.store.write(Author('create'), job))
"""


def test_a_kill_keeps_what_was_committed_and_nothing_else(store_path, store_key, other_process):
    with other_process(KILLED_MID_WRITE) as other:
        assert abs(other.wait()) == 9
    with Client(store_path, store_key) as kg:
        assert kg.names() == kg.found("committed half") == ["Committed"]


def test_a_writer_that_stays_busy_is_a_refusal_to_retry(store_path, store_key, other_process, monkeypatch):
    monkeypatch.setattr(connection, "BUSY_SECONDS", 0.05)
    holding = "asyncio.run(registry.runtime.store.write(Author('x'), lambda tx: (print(flush=True), sys.stdin.read())))"
    with Client(store_path, store_key) as kg, other_process(holding) as other:
        other.stdout.readline()
        with pytest.raises(WriterBusy) as busy:
            kg.entity("A")
    wanted = {"kind": "unavailable", "retryable": True, "domain_disposition": "not_committed"}
    assert busy.value.to_wire().items() >= wanted.items()


async def test_a_read_neither_waits_for_a_write_nor_sees_half_of_it(registry):
    begun, release = threading.Event(), threading.Event()

    def slow(tx):
        registry.runtime.add_entity(tx, "concept", "A")
        begun.set()
        release.wait(60)

    write = asyncio.create_task(registry.runtime.store.write(Author("create"), slow))
    await until(begun.is_set)
    assert (await registry.dispatch("stats"))["entities"] == 0
    release.set()
    await write
    assert (await registry.dispatch("stats"))["entities"] == 1
