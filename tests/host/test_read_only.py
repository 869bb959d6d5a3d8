import asyncio
import shutil
from contextlib import closing

import pytest

from khive_desktop import BootError, Pack, StorageError, open_store, request
from khive_desktop.host.agents import AgentGate
from khive_desktop.host.boot import boot
from khive_desktop.serve.socket_server import SocketServer
from khive_desktop.store import connection, schema
from khive_desktop.store.connection import connect
from tests.host.files import state_of
from tests.packs.client import Client
from tests.search.test_engines import TwoModels
from tests.serve.agent import over_socket, proposal_of


def tables(statement, **declared):
    fields = {"name": "shelf", "intentionally_verbless": True, "schema": [statement], "columns": declared}
    return ["kg", type("Shelf", (Pack,), fields)]


@pytest.fixture
def stocked(store_path, store_key):
    with Client(store_path, store_key) as client:
        ada = client.entity("Ada", "person")
        client("memory.remember", content="Ada likes tea"), client("gtd.assign", title="Call Ada")
    store_path.with_name("graph.khive-lock").unlink()
    return ada


async def test_reads_work_writes_fail_and_nothing_is_written_or_made(stocked, store_path, store_key):
    before = state_of(store_path.parent)
    reads = [
        *(f'{verb}(id="{stocked}")' for verb in ("get", "neighbors")),
        *(f'{verb}(query="ada")' for verb in ("context", "memory.recall")),
        *(f"{verb}()" for verb in ("gtd.next", "desktop.history", "desktop.validate", "desktop.duplicates")),
        *('search(kind="entity", query="ada")', 'query(query="MATCH (a) RETURN a")', 'list(kind="event")'),
    ]
    writes = ['create(kind="person", name="Bo")', "desktop.undo()", 'gtd.assign(title="x")', proposal_of("Tides")]
    writes += ['blob.put(bytes="aGk=")', "memory.vacuum()"]
    with open_store(store_path, store_key.recovery_key, read_only=True) as registry:
        await registry.warm()
        for entry in (await request(registry, f"[{', '.join(reads)}]"))["results"]:
            (advisory,) = entry.get("advisories", [entry])
            assert advisory.pop("message", None), entry
            assert advisory == {
                "code": "audit_persistence_skipped_read_only",
                "severity": "warning",
                "component": "audit_event_store",
                "reason": "read_only_backend",
            }
        *refused, helped = (await request(registry, f"[{', '.join(writes)}, stats(help=true)]"))["results"]
        for entry in refused:
            assert "read-only" in entry["error"]["message"]
            assert (entry["error"]["domain_disposition"], "advisories" in entry) == ("not_committed", False)
        assert (helped["ok"], "advisories" in helped) == (True, False)
    assert state_of(store_path.parent) == before


def test_what_another_program_writes_is_seen_whether_or_not_it_stays_open(stocked, store_path, store_key):
    with Client(store_path, store_key, read_only=True) as reading:
        assert reading.names() == ["Ada"]
        with Client(store_path, store_key) as writing:
            writing.entity("Bo")
        assert reading.names() == ["Ada", "Bo"]
        with Client(store_path, store_key) as writing:
            writing.entity("Cy")
            assert reading.names() == ["Ada", "Bo", "Cy"]
            writing.entity("Di")
        assert reading.names() == ["Ada", "Bo", "Cy", "Di"]


def test_a_read_during_which_the_file_changed_is_made_again(stocked, store_path, store_key):
    counts = []

    def count(reader):
        counts.append(reader.db.execute("SELECT count(*) FROM entities").fetchone()[0])
        if len(counts) == 1:
            with Client(store_path, store_key) as writing:
                writing.entity("Bo")
        return counts[-1]

    with Client(store_path, store_key, read_only=True) as reading:
        assert (reading.read(count), counts) == (2, [1, 2])


async def test_the_steps_of_another_program_are_announced(stocked, store_path, store_key):
    with boot(store_path, store_key, read_only=True) as reading, boot(store_path, store_key) as writing:
        heard = asyncio.Queue()
        reading.runtime.store.changed.connect(heard.put_nowait)
        reading.follow_other_processes()
        await writing.dispatch("create", {"kind": "person", "name": "Bo"})
        assert "Bo" in (await asyncio.wait_for(heard.get(), 60)).step.name


@pytest.mark.usefixtures("lasting_log")
def test_a_copy_with_its_log_shows_the_latest_steps(kg, store_path, store_key, tmp_path):
    kg.entity("Ada")
    kg.events("audit")
    for name in ("graph.khive", "graph.khive-wal"):
        shutil.copy(store_path.with_name(name), tmp_path)
    before = state_of(tmp_path)
    with Client(tmp_path / "graph.khive", store_key, read_only=True) as copy:
        assert copy.names() == ["Ada"]
    assert state_of(tmp_path) == before


def test_an_older_format_is_refused_and_left_alone(stocked, store_path, store_key, monkeypatch):
    before = state_of(store_path.parent)
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "CREATE TABLE later (x)"])
    with pytest.raises(StorageError, match=r"older format.*once for writing"):
        boot(store_path, store_key, read_only=True)
    assert state_of(store_path.parent) == before


def test_a_packs_columns_are_added_where_it_writes_and_else_only_checked(store_path, store_key):
    def problem(packs, **options):
        try:
            boot(store_path, store_key, packs=packs, **options).close()
        except BootError as error:
            return f"{error.problem} {error.reason}"
        return ""

    first = "CREATE TABLE IF NOT EXISTS books (title TEXT)"
    assert "pack_schema the tables of the pack shelf" in problem(tables(first), read_only=True)
    assert problem(tables(first)) == problem(tables(first), read_only=True) == ""
    assert "books.title is TEXT" in problem(tables(first.replace("TEXT", "BLOB")), read_only=True)
    later = tables(first, books={"pages": "INTEGER"})
    assert "books.pages is missing" in problem(later, read_only=True)
    assert problem(later) == problem(later, read_only=True) == ""
    assert "books.pages is INTEGER" in problem(tables(first, books={"pages": "TEXT"}))


def test_opening_a_store_does_not_wait_for_another_programs_write(stocked, store_path, store_key, monkeypatch):
    monkeypatch.setattr(connection, "BUSY_SECONDS", 0)
    with closing(connect(store_path, store_key, cache_mib=0)) as other:
        other.execute("BEGIN IMMEDIATE")
        with boot(store_path, store_key) as registry:
            assert len(registry.packs) == 9


async def test_warming_embeds_nothing_and_the_stored_vectors_still_answer(store_path, store_key):
    options = {"packs": ["kg", TwoModels], "embedding_model": "ab"}
    with boot(store_path, store_key, **options) as registry:
        await registry.dispatch("create", {"kind": "concept", "name": "abba x"})
        await registry.runtime.reindex()
    with boot(store_path, store_key, no_embed=True) as registry:
        await registry.dispatch("create", {"kind": "concept", "name": "abab x"})
    with boot(store_path, store_key, read_only=True, **options) as registry:
        await registry.warm()
        hits = await registry.dispatch("search", {"kind": "entity", "query": "bbbbaaaa"})
        assert ([hit["title"] for hit in hits], registry.runtime.meaning.status.failure) == (["abba x"], None)
        assert registry.runtime.meaning.indexer is None


async def test_it_is_served_without_a_lock_beside_it(stocked, store_path, store_key, caplog):
    before = state_of(store_path.parent)
    with boot(store_path, store_key, read_only=True, gate=AgentGate()) as registry:
        address = await (server := SocketServer(registry)).start()
        async with over_socket(store_path) as wire:
            (entry,) = (await wire.ask("stats()"))["results"]
            assert (entry["result"]["entities"], len(entry["advisories"])) == (1, 1)
            assert (await wire.error("desktop.undo()"))["audit_event_id"] is None
        await server.close(1)
    assert (state_of(store_path.parent), caplog.text) == (before, "")
    assert list(address.parent.glob(f"{address.stem}.*")) == []


def test_an_empty_log_is_left_for_the_program_that_has_just_made_it(store_path, store_key):
    with Client(store_path, store_key) as kg:
        kg.entity("Ada")
    (log := store_path.with_name("graph.khive-wal")).touch()
    with Client(store_path, store_key, read_only=True) as kg:
        assert kg.names() == ["Ada"]
    assert log.exists()


@pytest.mark.parametrize("name", ["graph.json", "all.zip"])
def test_it_can_be_exported(stocked, store_path, store_key, tmp_path, name):
    before = state_of(store_path.parent)
    with Client(store_path, store_key, read_only=True) as client:
        client("desktop.export", path=str(tmp_path / name))
    assert state_of(store_path.parent) == before
    with Client() as other:
        other.take(tmp_path / name)
        assert other.names() == ["Ada"]
