import pytest

from khive_desktop.host.config import Config
from khive_desktop.store.memories import counts_by_namespace


@pytest.mark.parametrize("apart", [["memory"], ["brain"], ["memory", "brain"]])
def test_either_pack_works_on_a_backend_of_its_own(opening, store_path, apart):
    backends = [{"name": "main", "path": str(store_path)}, *({"name": name, "kind": "memory"} for name in apart)]
    config = Config.parse({"backends": backends, "packs": {name: {"backend": name} for name in apart}})
    with opening(config=config) as mind:
        memory, moon = mind.remember("The Moon pulls"), mind.entity("Moon")
        mind("brain.bind", profile_id="balanced-recall-v1")
        mind("memory.feedback", target_id=memory, signal="useful")
        mind("brain.feedback", target_id=moon, signal="useful")
        parts = mind.parts("moon")[memory]
        assert (parts["entity_boost"], parts["feedback_factor"]) == (1.3, pytest.approx(1.05))
        assert mind.read(counts_by_namespace) == ({} if "memory" in apart else {"local": 1})
        mind.update(id=memory, content="The Sun pulls")
        assert mind.recalled("sun") == [memory]
        assert mind.registry.runtime_of("memory").note_search_provider
        assert mind("memory.prune", min_salience=1)["pruned"] == 1


def test_a_read_only_store_recalls_and_refuses_the_rest(with_model, opening):
    with opening() as mind:
        memory = mind.remember("tides")
    with opening(read_only=True) as mind:
        assert mind.recalled("tides") == [memory]
        for verb, params in (("memory.remember", {"content": "moon"}), ("memory.vacuum", {}), ("brain.reset", {})):
            assert "read-only" in str(mind.refused(verb, **params))


def test_no_embed_leaves_memories_to_their_words(with_model, opening):
    with opening(config=Config.parse({"packs": {"memory": {"no_embed": True}}})) as mind:
        mind.remember("The puppy chewed my slippers")
        assert [hit["raw_score"] for hit in mind.recall("puppy")] == [None]
