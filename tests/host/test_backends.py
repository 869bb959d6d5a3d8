import asyncio
from functools import partial

import pytest

from khive_desktop import BootError, Conflict, Deny, Pack, StorageError, create_store, open_store, request
from khive_desktop.host.agents import AgentGate
from khive_desktop.host.backends import secondary_files
from khive_desktop.host.boot import boot
from khive_desktop.host.config import Config, read_config
from khive_desktop.host.programs import boot_for_window
from khive_desktop.model.steps import Author
from khive_desktop.serve.socket_server import SocketServer
from khive_desktop.store import arrays, schema
from khive_desktop.store.store import Store
from tests.host.files import beside, state_of
from tests.packs.client import Client
from tests.repositories import Repository
from tests.search.test_engines import TwoModels

TWO = '[[backends]]\nname = "main"\n{main}\n[[backends]]\nname = "far"\npath = "../far.khive"\n{far}\n'


class Garden(Pack):
    name, intentionally_verbless = "garden", True
    entity_kinds = {"plant": ()}  # noqa: RUF012
    schema = ("CREATE TABLE IF NOT EXISTS beds (name TEXT)",)

    def register_note_mutation_hook(self, runtime):
        self.runtime = runtime


@pytest.fixture
def config(store_path):
    def written(main="", far="", more=""):
        placed = "[packs.garden]\nbackend = 'far'\n[packs.gtd]\nbackend = 'far'\n"
        return beside(store_path, TWO.format(main=main, far=far) + more + placed)

    return written


@pytest.fixture
def opening(store_path, store_key, config):
    def opened(packs=(), options=None, **tables):
        packs = ["kg", "desktop", "gtd", Garden, *packs]
        return Client(store_path, store_key, config=read_config(config(**tables)), packs=packs, **options or {})

    return opened


@pytest.fixture
def two(opening):
    with opening() as client:
        yield client


def rows(client, pack, sql):
    store = client.registry.runtime_of(pack).store
    return asyncio.run(store.read(lambda reader: [value for (value,) in reader.db.execute(sql)]))


def break_search(client, pack):
    store = client.registry.runtime_of(pack).store
    asyncio.run(store.write(Author("test"), lambda tx: tx.db.execute("ALTER TABLE entities RENAME TO gone")))


def test_a_pack_gets_its_backends_runtime_and_tables(two):
    runtime = two.registry.packs[-1].runtime
    assert (runtime.backend_name, runtime.core().backend_name) == ("far", "main")
    assert runtime.core() is two.registry.runtime is two.registry.runtime.core()
    assert (runtime.ontology, runtime.hydrator) == (runtime.core().ontology, runtime.core().hydrator)
    beds = "SELECT name FROM sqlite_schema WHERE name = 'beds'"
    assert (rows(two, "garden", beds), rows(two, "kg", beds)) == (["beds"], [])


def test_a_secondary_is_encrypted_under_the_main_passphrase_and_outside_undo(two, store_path, passphrase, config):
    two.entity("Ada", "person")
    two("gtd.assign", title="Water the fern")
    two.undo()
    assert two.names() == []
    assert [task["name"] for task in two.items("task")] == ["Water the fern"]
    assert rows(two, "gtd", "SELECT id FROM events WHERE kind = 'audit'") == []
    two.registry.close()
    far = store_path.with_name("far.khive")
    assert secondary_files(read_config(config())) == {"far": far}
    assert b"fern" not in far.read_bytes()
    with open_store(far, passphrase) as alone:
        assert asyncio.run(alone.dispatch("stats"))["notes"] == 1


def test_a_store_made_apart_needs_the_passphrase(store_path, store_key, passphrase, config):
    create_store(store_path.with_name("far.khive"), passphrase)
    with pytest.raises(BootError, match=r"backend far.*same passphrase"):
        boot(store_path, store_key, config=read_config(config()))
    with boot(store_path, store_key, config=read_config(config()), passphrase=passphrase) as registry:
        assert registry.runtime_of("gtd").store.key != store_key


@pytest.mark.unix
def test_db_is_memory_for_all_or_else_must_be_mains_own_path(store_path, store_key, config, tmp_path, monkeypatch):
    opened = partial(open_store, passphrase=store_key.recovery_key, config=config(main="path = '~/graph.khive'"))
    monkeypatch.setenv("HOME", str(store_path.parent))
    with opened(":memory:") as registry:
        assert [runtime.store.path for runtime in registry.backends] == [None, None]
    assert not store_path.with_name("far.khive").exists()
    (tmp_path / "link.khive").symlink_to(store_path)
    for named in (None, store_path, tmp_path / "link.khive"):
        with opened(named) as registry:
            assert registry.runtime.store.path == store_path
    with pytest.raises(BootError) as failure:
        opened(tmp_path / "other.khive")
    assert failure.value.problem == "database_override_conflict"


def test_a_secondary_with_attachments_stops_boot_before_main_is_touched(opening, store_path, store_key, monkeypatch):
    far = store_path.with_name("far.khive")
    far.write_bytes(store_path.read_bytes())
    with Client(far, store_key) as client:
        client.attach(id=client.entity("A"), role="content", bytes="aGk=")
    before = store_path.read_bytes()
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "CREATE TABLE later (x)"])
    with pytest.raises(BootError, match=r"backend far.*attachments"):
        opening()
    assert store_path.read_bytes() == before
    assert not far.with_name("far.khive-wal").exists()


def test_two_backends_cannot_share_a_file_and_a_read_only_one_is_not_made(opening, store_path):
    with pytest.raises(BootError, match="same file"):
        opening(more="[[backends]]\nname = 'twin'\npath = '../graph.khive'\n")
    with pytest.raises(BootError, match=r"backend far.*no store"):
        opening(far="read_only = true")


def test_the_window_refuses_a_graph_that_it_would_not_show(store_path, store_key, config):
    config(more="[packs.kg]\nbackend = 'far'\n")
    with pytest.raises(BootError, match="window"):
        boot_for_window(store_path, store_key)


def test_only_a_host_upgrades_a_store_and_it_upgrades_every_backend(opening, store_path, store_key, monkeypatch):
    opening().registry.close()
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "CREATE TABLE later (x)"])
    with pytest.raises(StorageError, match="older format"):
        Store(store_path, store_key)
    empty = Store()
    assert asyncio.run(empty.read(lambda reader: schema.is_current(reader.db)))
    empty.close()
    with opening() as client:
        assert [rows(client, pack, "PRAGMA user_version") for pack in ("kg", "gtd")] == [[len(schema.MIGRATIONS)]] * 2


def test_verbs_find_a_record_by_id_on_any_backend(two):
    fern = two.entity("Fern", "plant")
    assert (rows(two, "garden", "SELECT id FROM entities"), two.names(), two.ids("plant")) == ([fern], [], [fern])
    assert two.update(id=fern[:8], description="Green")["description"] == two.get(id="fern")["description"] == "Green"
    two.delete(id=fern)
    assert two.refused("get", id=fern).code == "not_found"
    two.restore(id=fern)
    two.entity("Fern")
    assert two.refused("get", id="Fern").code == "ambiguous"
    assert two.traverse(roots=[fern])[0]["root_id"] == fern


def test_a_bulk_call_writes_to_one_backend(two):
    two.create(kind="plant", items=[{"name": "Fern"}, {"name": "Moss"}])
    fern, moss = two.ids("plant")
    ada = two.entity("Ada")
    mixed = [{"kind": "plant", "name": "Oak"}, {"kind": "person", "name": "Bo"}]
    assert "one call for each" in two.refused("create", items=mixed).reason
    links = [{"source_id": source, "relation": "links_to", "target_id": moss} for source in (fern, ada)]
    assert "one call for each" in two.refused("link", links=links).reason
    assert two.link(links=[links[1], links[1] | {"target_id": fern}, links[1]])["created"] == 2


def test_only_entities_of_one_backend_merge(two):
    ada, (fern, ferns) = two.entity("Fern"), two.entities("Fern", "Ferns", kind="plant")
    refusal = two.refused("merge", into_id=ada, from_id=fern, force=True)
    assert refusal.code == "cross_backend_merge_unsupported"
    assert str(refusal).startswith("cross-backend merge is not supported")
    assert two.merge(into_id=fern, from_id=ferns)["removed_id"] == ferns


def test_an_edge_between_backends_is_kept_with_its_source(two):
    ada, fern = two.entity("Ada", "person"), two.entity("Fern", "plant")
    out = two.link(source_id=ada, relation="links_to", target_id=fern[:8], weight=0.5)
    back = two.link(source_id=fern, relation="links_to", target_id=ada)
    assert (out["target_backend"], out["target_id"], back["target_backend"]) == ("far", fern, "main")
    assert two.link(source_id=ada, relation="links_to", target_id=fern, weight=0.4)["mutation"] == "updated"
    assert [(row["edge_id"], row["name"]) for row in two.neighbors(id=ada)] == [
        (back["id"], "Fern"),
        (out["id"], "Fern"),
    ]
    assert [row["edge_id"] for row in two.neighbors(id=fern, direction="in")] == [out["id"]]
    assert two.ids("edge", source_id=fern) == [back["id"]]
    assert "not allowed" in two.refused("link", source_id=ada, relation="extends", target_id=fern).reason
    assert "link the two anew" in two.refused("update", id=out["id"], relation="extends").reason
    two.delete(id=fern)
    assert two.neighbors(id=ada) == []
    assert two.refused("link", source_id=ada, relation="links_to", target_id=fern).code == "not_found"
    two.delete(id=fern, hard=True)
    assert two.ids("edge") == []


def test_an_edge_to_another_backend_survives_what_the_main_store_goes_through(two, tmp_path):
    ada, twin, fern = *two.entities("Ada", "Ada L", kind="person"), two.entity("Fern", "plant")
    edge = two.edge(twin, "links_to", fern)
    two.undo(), two.redo()
    two.merge(into_id=ada, from_id=twin, force=True)
    two.undo(), two.redo()
    two("desktop.reclassify", id=ada, kind="concept")
    assert [row["edge_id"] for row in two.neighbors(id=ada)] == [edge]
    assert len(two.read(arrays.read_graph).edges) == 0
    assert "edge" not in [finding["rule_id"] for finding in two("desktop.validate").get("violations", [])]
    two("desktop.export", path=str(tmp_path / "plain.json"))
    two("desktop.export", path=str(tmp_path / "all.zip"), format="complete")
    with Client() as other:
        other.take(tmp_path / "all.zip")
        assert other.get(id=edge)["target_backend"] == "far"


@pytest.mark.unix
def test_a_sync_may_change_the_kind_of_an_entity_with_an_edge_to_another_backend(two, tmp_path):
    ada = two.entity("Ada", "person")
    edge = two.edge(ada, "links_to", two.entity("Fern", "plant"))
    repo = Repository(tmp_path / "graph")
    repo.write_graph([{"id": ada, "kind": "concept", "name": "Ada"}])
    two("desktop.sync", path=repo.path)
    assert two.get(id=ada)["kind"] == "concept"
    assert [row["edge_id"] for row in two.neighbors(id=ada)] == [edge]


def test_a_search_asks_every_backend_through_one_gate_and_leaves_one_audit_event(two):
    two.entity("Fern frond"), two.entity("Fern", "plant"), two.entity("Fern", "plant", namespace="hidden")
    (entry,) = asyncio.run(request(two.registry, 'search(kind="entity", query="fern")'))["results"]
    assert sorted(hit["entity_kind"] for hit in entry["result"]) == ["concept", "plant"]
    assert entry["arm_participation"]["text"] == {"status": "ran", "candidate_count": 2}
    assert "status" not in entry
    assert len(two.events("audit", verb="search")) == 1
    assert (len(two.found("fern", limit=1)), two.found("fern", namespace="hidden")) == (1, ["Fern"])
    assert two.refused("search", kind="edge", query="fern").code == "invalid_input"
    two.registry.gate.check = lambda asked: Deny("no")
    assert asyncio.run(request(two.registry, 'search(kind="entity", query="fern")'))["summary"]["failed"] == 1


def test_a_search_is_partial_while_one_backend_fails_and_incomplete_with_no_hit_left(two):
    ada, _ = two.entity("Ada"), two.entity("Ada fern", "plant")
    break_search(two, "garden")
    ops = '[search(kind="entity", query="ada"), search(kind="entity", query="fern")]'
    partly, failed = asyncio.run(request(two.registry, ops))["results"]
    assert [hit["id"] for hit in partly["result"]] == [ada] == [two.get(id=ada)["id"]]
    assert (partly["status"], partly["missing_backends"]) == ("partial", ["far"])
    assert partly["backend_errors"]["far"]["code"] == "storage"
    assert (failed["error"]["kind"], failed["error"]["details"]["missing_backends"]) == ("search_incomplete", ["far"])


def test_a_secondary_embeds_with_any_packs_model_unless_all_its_packs_decline(opening):
    with opening([TwoModels], {"embedding_model": "ab"}) as client:
        client.entity("abba x", "plant")
        assert asyncio.run(client.registry.runtime_of("garden").reindex()) == 1
        assert client.found("baab") == ["abba x"]
    backends = [{"name": "main"}, {"name": "far", "kind": "memory"}]
    config = Config.parse({"backends": backends, "packs": {"gtd": {"backend": "far", "no_embed": True}}})
    with boot(None, None, config=config) as registry:
        assert [runtime.meaning.model for runtime in registry.backends] == ["all-minilm-l6-v2", None]


def test_each_backend_goes_by_its_own_mode(opening, store_path):
    with opening() as client:
        fern = client.entity("Fern", "plant")
    before = state_of(store_path.parent)["far.khive"]
    with opening(far="read_only = true") as client:
        client.edge(client.entity("Ada"), "links_to", fern)
        assert "read-only" in client.refused("update", id=fern, name="Moss").reason
        assert "advisories" not in asyncio.run(request(client.registry, "stats()"))["results"][0]
    assert state_of(store_path.parent)["far.khive"] == before


async def test_one_daemon_owns_each_database(store_path, store_key, config):
    with boot(store_path, store_key, config=read_config(config()), gate=AgentGate()) as both:
        await (server := SocketServer(both)).start()
        with boot(store_path.with_name("far.khive"), store_key, gate=AgentGate()) as far, pytest.raises(Conflict):
            await SocketServer(far).start()
        await server.close(1)
