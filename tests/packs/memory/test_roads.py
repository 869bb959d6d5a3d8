"""Only `memory.remember` makes a memory, and nothing else breaks one."""

import asyncio
import json

import pytest

from khive_desktop.host.boot import boot
from khive_desktop.model.errors import BootError
from khive_desktop.packs.memory.pack import MemoryPack
from khive_desktop.runtime.pack import Pack
from khive_desktop.store.arrays import read_graph
from tests.packs.client import Client
from tests.waiting import until

NOTE = {"kind": "Memory", "content": "tides"}
ADD_NOTE, ADD_SUBGRAPH = {"kind": "add_note", "note": NOTE}, {"kind": "add_subgraph", "notes": [NOTE]}
APPEND = {"stream": "s", "record": 1, "note_kind": "memory"}


@pytest.mark.parametrize(
    ("verb", "params", "route"),
    [
        ("create", NOTE, "create"),
        ("create", NOTE | {"kind": "note", "note_kind": "memory"}, "create"),
        ("create", {"items": [NOTE]}, "create"),
        ("stream.append", APPEND, "stream.append"),
        ("stream.batch", {"ops": [APPEND | {"op": "append"}], "atomic": True}, "stream.batch"),
        ("propose", {"title": "t", "description": "d", "changeset": ADD_NOTE}, "proposal_add_note"),
        ("propose", {"title": "t", "description": "d", "changeset": ADD_SUBGRAPH}, "proposal_add_note"),
    ],
)
def test_the_shared_verbs_refuse_the_kind(mind, verb, params, route):
    error = mind.refused(verb, **params)
    assert error.code == error.kind == "invalid_input"
    assert "memory.remember" in str(error)
    assert error.details.items() >= {"reason": "kind_admission_refused", "kind": "memory", "route": route}.items()


class Lax(Pack):
    name = "lax"
    note_kinds = ("memory",)
    intentionally_verbless = True


@pytest.mark.parametrize("changeset", [ADD_NOTE, ADD_SUBGRAPH])
def test_a_proposal_made_without_the_hook_fails_at_apply(opening, scout, changeset):
    with opening(packs=["kg", Lax]) as lax:
        proposal = lax.proposal(changeset, by=scout)
    with opening() as mind:
        mind.review(id=proposal, decision="approve")
        assert mind.get(id=proposal)["status"] == "approved"
        assert "memory.remember" in json.dumps(mind.events("proposal_applied"))
        assert mind.items("note") == mind.recall("tides") == []


def test_imports_make_no_memories(mind, tmp_path):
    (tmp_path / "rows.csv").write_text("name,kind\nTides,memory\n")
    (tmp_path / "vault").mkdir()
    (tmp_path / "vault" / "Moon.md").write_text("---\nkind: memory\nnote_kind: memory\n---\ntides")
    mind.take(tmp_path / "rows.csv"), mind("desktop.import_folder", path=str(tmp_path / "vault"))
    assert mind.names() == ["Moon", "Tides"]
    assert mind.items("memory") == []


def test_no_record_changes_its_kind_to_or_from_memory(mind):
    memory, note, entity = mind.remember("tides"), mind.note("tides"), mind.entity("Tides")
    mind.refused("update", id=note, kind="memory", content="x")
    mind.refused("desktop.reclassify", id=entity, kind="memory")
    mind.refused("desktop.reclassify", id=memory, kind="concept")
    for into, other in ((memory, note), (note, memory)):
        mind.refused("merge", kind="note", into_id=into, from_id=other, force=True)
        mind.refused("desktop.merge", into_id=into, from_ids=[other], convert=True)


def test_two_memories_merge_into_one(mind):
    into, other = mind.remember("tides", decay_factor=0.5), mind.remember("moon", salience=0.8, memory_type="semantic")
    mind.merge(kind="memory", into_id=into, from_id=other)
    (hit,) = mind.recall("moon")
    assert (hit["id"], hit["salience"], hit["decay_factor"], hit["memory_type"]) == (into, 0.8, 0.5, "episodic")


def test_the_complete_export_brings_back_memories_profiles_and_feedback(mind, opening, scout, tmp_path):
    memory = mind.remember("tides", by=scout, source_id=mind.entity("Moon"), idempotency_key="k", tags=["sea"])
    mind("brain.create_profile", name="keen"), mind("brain.bind", profile_id="keen", actor="scout")
    for _ in range(2):
        mind("memory.feedback", target_id=memory, signal="useful", by=scout)
    mind("desktop.export", path=str(path := tmp_path / "all.zip"), format="complete")
    with opening() as other:
        other.take(path), other.take(path)
        assert other.get(id=memory) == mind.get(id=memory)
        assert other("brain.profile", profile_id="keen") == mind("brain.profile", profile_id="keen")
        assert other.recall("tides", by=scout)[0]["served_by_profile_id"] == "keen"
        assert other.remember("tides", by=scout, idempotency_key="k") == memory


def test_erasing_leaves_no_text_and_no_rating(mind):
    memory = mind.remember("zanzibar", idempotency_key="zanzibar")
    mind("brain.feedback", target_id=memory, signal="useful")
    mind.delete(id=memory), mind("desktop.erase", ids=[memory])
    assert "zanzibar" not in str([mind.history(), mind.contents(), mind.items("event")])
    assert mind("brain.profile", profile_id="balanced-recall-v1")["state"]["records"] == {}


def test_the_canvas_has_no_memories(mind):
    mind.remember("tides", source_id=mind.entity("Moon"))
    graph = mind.read(read_graph)
    assert (list(graph.nodes.label), len(graph.edges)) == (["Moon"], 0)


def test_the_pack_needs_kg_and_declares_its_consumer_kind(mind):
    assert mind.registry.brain_consumer_kinds() == ["recall"]
    with pytest.raises(BootError, match="kg"):
        Client(packs=["memory"])


def test_the_provider_is_installed_only_on_the_very_same_database():
    with boot(None, None) as one, boot(None, None) as other:
        (pack,) = (pack for pack in one.packs if isinstance(pack, MemoryPack))
        for runtime in (one.runtime, other.runtime):
            runtime.note_search_provider = None
            pack.register_note_search_ann_provider(runtime)
        assert one.runtime.backend_name == other.runtime.backend_name
        assert one.runtime.note_search_provider
        assert other.runtime.note_search_provider is None


async def test_its_own_hook_and_provider_keep_note_search_current(compass):
    registry = compass.registry
    (pack,) = (pack for pack in registry.packs if isinstance(pack, MemoryPack))
    registry.runtime.note_mutation_hooks.clear()
    pack.register_note_mutation_hook(registry.runtime)
    memory = (await registry.dispatch("memory.remember", {"content": "askew"}))["id"]
    await registry.warm()
    meaning = registry.runtime.meaning
    await until(lambda: meaning.status.embedded and not meaning.status.is_working)
    done = asyncio.Event()
    meaning.status_changed.connect(lambda: meaning.status.is_working or done.set())
    await registry.dispatch("update", {"id": memory, "content": "polar"})
    await done.wait()
    assert [hit["id"] for hit in await registry.dispatch("search", {"kind": "memory", "query": "north"})] == [memory]
    await registry.dispatch("delete", {"id": memory})
    assert await registry.dispatch("search", {"kind": "memory", "query": "north"}) == []
