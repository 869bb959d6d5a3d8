"""Search by meaning, with the real model."""

import asyncio
import shutil
import threading

import numpy as np
import pytest

from khive_desktop import KhiveError, Pack, open_store
from khive_desktop.host.boot import boot
from khive_desktop.model.errors import Cancelled
from khive_desktop.search import models
from khive_desktop.search.passages import MAX_CHARACTERS
from khive_desktop.search.similar import similar_to
from khive_desktop.store import vector_queue, vectors
from khive_desktop.store.tables import ENTITIES
from tests.packs.client import pick
from tests.waiting import until

THINGS = {
    "Cat": "A small furry pet that purrs and hunts mice.",
    "Dog": "A loyal pet that barks and fetches sticks.",
    "Volcano": "A mountain that erupts with lava and ash.",
    "Mortgage": "A loan from a bank for buying a house.",
}
BOOKKEEPING = "The quarterly accounts were reconciled against the ledger, and every invoice was filed. " * 30


def stock(kg):
    return {name: kg.entity(name, description=description) for name, description in THINGS.items()}


def waiting(kg):
    return kg.read(vector_queue.count_waiting)


def pack_with(name, embedder):
    class Bringing(Pack):
        name = "bringing"
        intentionally_verbless = True

        def register_embedders(self, runtime):
            runtime.embedders[name] = embedder

    return {"packs": ["kg", "desktop", Bringing], "embedding_model": name}


class Letters:
    """A model of another size: it counts letters."""

    fingerprint = "letters"

    def embed(self, texts):
        return [[text.lower().count(letter) for letter in "abcdefghijklmnopqrstuvwxyz"] for text in texts]


def test_other_words_find_a_record_once_it_is_embedded(meant):
    stock(meant)
    assert (meant.found("feline"), meant.arms("feline")["vector"]["status"]) == ([], "skipped")
    assert meant.reindex() == 4
    assert pick(meant.search(kind="entity", query="feline")[0], "title", "source") == ("Cat", "vector")
    assert meant.found("magma") == ["Volcano"]
    assert meant.arms("magma") == {
        "text": {"status": "ran", "candidate_count": 0},
        "vector": {"status": "ran", "candidate_count": 1},
    }
    assert meant.found("photosynthesis of algae") == meant.found(" ") == []


def test_the_scores_of_the_two_arms_are_added(meant):
    stock(meant)
    meant.note("The volcano erupted.", salience=1.0)
    meant.reindex()
    assert pick(meant.search(kind="entity", query="VOLCANO")[0], "source", "score") == ("both", 2 / 11 + 0.5)
    assert meant.search(kind="entity", query="magma")[0]["score"] == 1 / 11
    assert pick(meant.search(kind="note", query="volcano")[0], "source", "score") == ("both", 2 / 61)


def test_each_arm_fetches_four_candidates_a_hit(meant):
    meant.create(kind="concept", items=[{"name": f"Cat number {number}"} for number in range(12)])
    meant.reindex()
    arms = meant.search(kind="entity", query="cat", limit=2).beside["arm_participation"]
    assert [arm["candidate_count"] for arm in arms.values()] == [8, 8]


@pytest.mark.parametrize("warmed", [True, False])
@pytest.mark.parametrize("filters", [{"kind": "document"}, {"tags": ["PETS"]}, {"properties": {"year": 1990}}])
def test_filters_act_before_the_cut(meant, filters, warmed):
    meant.create(kind="concept", items=[{"name": f"Feline {number}"} for number in range(30)])
    meant.entity("Cat", "paper", tags=["pets"], properties={"year": 1990})
    meant.reindex()
    if not warmed:
        meant.restart()
    assert meant.found("feline", limit=1, **filters) == ["Cat"]


def test_hidden_notes_stay_hidden(meant):
    old, new, gone = (meant.note(f"The cat {verb}.") for verb in ("sleeps", "wakes", "eats"))
    meant.note("The cat hides.", namespace="other")
    meant.reindex()
    meant.edge(new, "supersedes", old)
    meant.delete(id=gone)
    assert meant.found("feline", "note") == ["The cat wakes."]
    assert len(meant.found("feline", "note", include_superseded=True)) == 2
    assert meant.found("feline", "note", namespace="other") == ["The cat hides."]


def test_a_long_note_is_found_by_a_passage_deep_inside_it(meant):
    meant.note(BOOKKEEPING + "\n\n" + "The kitten purred, licked its whiskers and chased a mouse. " * 14, name="Diary")
    meant.reindex()
    (hit,) = meant.search(kind="note", query="feline")
    assert "kitten" in hit["snippet"]


def test_embedding_content_stands_for_a_note_until_it_is_rewritten(meant):
    note = meant.note("Tax returns. A kitten and a cat purr at a cat.", embedding_content="Tax returns.")
    meant.reindex()
    assert (len(meant.found("kitten", "note")), meant.found("feline", "note")) == (1, [])
    meant.update(id=note, content="Tax returns. A kitten and a cat purr at a cat!")
    meant.reindex()
    assert len(meant.found("feline", "note")) == 1


def test_a_text_too_long_to_embed_whole_is_warned_of_and_stored_whole(meant):
    content = "x " * (MAX_CHARACTERS // 2) + "zebra"
    assert "first 100,000 characters" in meant.create(kind="note", content=content)["warnings"][0]
    assert "warnings" not in meant.create(kind="note", content=content, embedding_content="x")
    assert len(meant.found("zebra", "note")) == 2


def test_every_change_of_text_replaces_the_vectors_and_no_other_does(meant):
    ids = stock(meant)
    meant.reindex()
    meant.tag(ids=list(ids.values()), add=["seen"])
    assert waiting(meant) == 0
    meant.update(id=ids["Volcano"], name="Violin", description="A wooden instrument played with a bow.")
    assert (meant.found("magma"), meant.reindex(), meant.found("orchestra")) == ([], 1, ["Violin"])
    meant.undo()
    assert (meant.reindex(), meant.found("magma"), meant.found("orchestra")) == (1, ["Volcano"], [])
    meant.delete(id=ids["Volcano"])
    meant.delete(id=ids["Mortgage"], hard=True)
    meant.merge(into_id=ids["Dog"], from_id=ids["Cat"], force=True)
    meant.reindex()
    assert meant.sql("SELECT count(*) FROM vectors") == [(1,)]
    meant.restore(id=ids["Volcano"])
    assert (meant.reindex(), meant.found("magma")) == (1, ["Volcano"])


def test_the_queue_survives_a_restart_and_a_program_with_no_model(meant, opening):
    meant.reindex()
    with opening(no_embed=True) as plain:
        stock(plain)
        assert (plain.found("lava"), plain.arms("lava")["vector"]["status"]) == (["Volcano"], "skipped")
    meant.restart()
    assert (waiting(meant), meant.reindex(), waiting(meant), meant.reindex()) == (4, 4, 0, 0)


def test_with_no_model_nothing_is_fetched_and_reindexing_says_how_to_get_one(opening):
    with opening() as kg:
        stock(kg)
        assert (kg.found("lava"), kg.arms("lava")["vector"]["status"]) == (["Volcano"], "skipped")
        with pytest.raises(KhiveError, match=r"^unconfigured: .*khive-desktop reindex"):
            kg.reindex()
    assert not models.default_folder().parent.exists()


async def test_a_warmed_host_embeds_its_own_writes_and_other_programs(with_model, store_path, store_key):
    with boot(store_path, store_key) as host, boot(store_path, store_key, no_embed=True) as other:

        async def found(kind, query):
            await asyncio.wait_for(embedded.get(), 60)
            return (await host.dispatch("search", {"kind": kind, "query": query}))[0]["title"]

        embedded, meaning = asyncio.Queue(), host.runtime.meaning
        meaning.status_changed.connect(lambda: meaning.status[:3] == (1, 0, False) and embedded.put_nowait(None))
        host.runtime.store.follow_other_processes()
        await host.dispatch("create", {"kind": "concept", "name": "Cat"})
        await host.warm()
        assert await found("entity", "feline") == "Cat"
        await host.dispatch("create", {"kind": "concept", "name": "Volcano"})
        assert await found("entity", "magma") == "Volcano"
        await other.dispatch("create", {"kind": "note", "content": "Violin"})
        assert await found("note", "orchestra") == "Violin"


async def test_a_write_does_not_wait_for_the_model_and_an_overtaken_vector_is_dropped():
    entered, released = threading.Event(), threading.Event()

    class Held(Letters):
        def embed(self, texts):
            if texts == ["aaa"]:
                entered.set()
                released.wait(60)
            return super().embed(texts)

    with open_store(**pack_with("held", Held())) as registry:
        made = await registry.dispatch("create", {"kind": "concept", "name": "aaa"})
        reindexing = asyncio.ensure_future(registry.runtime.reindex())
        await until(entered.is_set)
        await registry.dispatch("update", {"id": made["id"], "name": "zzz", "keep_old_name": False})
        released.set()
        await reindexing
        found = [
            len(await registry.dispatch("search", {"kind": "entity", "query": query})) for query in ("aaaa", "zzzz")
        ]
    assert found == [0, 1]


def test_a_pause_keeps_what_was_done_and_the_latest_write_goes_first(opening):
    with opening(**pack_with("letters", Letters())) as kg:
        kg.reindex()
        kg.create(kind="concept", items=[{"name": f"a{number}"} for number in range(300)])
        kg.entity("zzz")
        kg.meaning.status_changed.connect(lambda: kg.meaning.status.embedded and kg.meaning.pause())
        with pytest.raises(Cancelled):
            kg.reindex()
        assert kg.found("zzzz") == ["zzz"]
        assert 0 < (left := waiting(kg)) < 301
        kg.restart()
        assert kg.reindex() == left


def test_first_passages_are_embedded_before_any_others(opening):
    letters, seen = Letters(), []
    letters.embed = lambda texts: seen.extend(texts) or Letters().embed(texts)
    with opening(**pack_with("letters", letters)) as kg:
        for name in ("one", "two"):
            kg.entity(name, description=f"Start. {BOOKKEEPING}")
        assert (kg.reindex(), waiting(kg)) == (2, 0)
        assert [text[:9] for text in seen[1:3]] == ["two\nStart", "one\nStart"]
        assert len(kg.sql("SELECT DISTINCT seq, start FROM vectors")) == len(seen) - 1 == 6


def test_a_new_model_embeds_everything_again_and_the_old_one_gives_way(meant, opening):
    stock(meant)
    meant.reindex()
    with opening(**pack_with("letters", Letters())) as other:
        assert other.arms("cat")["vector"]["status"] == "skipped"
        assert (other.reindex(), other.arms("cat")["vector"]["status"]) == (4, "ran")
    assert (meant.found("lava"), meant.arms("lava")["vector"]["status"]) == (["Volcano"], "skipped")
    with pytest.raises(KhiveError, match="a different model"):
        meant.reindex()
    meant.meaning.resume()
    assert (meant.reindex(), meant.found("magma")) == (4, ["Volcano"])


def test_a_damaged_model_costs_neither_the_text_search_nor_the_vectors(meant, opening, model_folder, tmp_path):
    stock(meant)
    meant.reindex()
    shutil.copy(model_folder / "tokenizer.json", tmp_path)
    (tmp_path / "model.onnx").write_bytes(b"cut short")
    with opening(embedding_model=str(tmp_path)) as broken:
        assert (broken.found("lava"), broken.arms("lava")["vector"]["status"]) == (["Volcano"], "error")
        with pytest.raises(KhiveError, match=r"^embedding: .*could not be loaded"):
            broken.reindex()
    assert (waiting(meant), meant.found("magma")) == (0, ["Volcano"])


@pytest.mark.parametrize("embed", [lambda texts: 1 / 0, lambda texts: [], lambda texts: [[np.nan]]])
def test_a_packs_faulty_embedder_is_an_embedding_error(opening, embed):
    faulty = Letters()
    faulty.embed = embed
    with opening(**pack_with("faulty", faulty)) as kg, pytest.raises(KhiveError, match=r"^embedding: "):
        kg.reindex()


def test_the_model_is_chosen_by_name_or_folder(model_folder, monkeypatch):
    with pytest.raises(KhiveError, match=r"^unknown embedding model: 'nope'.*all-minilm-l6-v2"):
        open_store(embedding_model="nope")
    monkeypatch.setenv("KHIVE_EMBEDDING_MODEL", str(model_folder))
    with open_store() as registry:
        assert np.shape(registry.runtime.embedder(str(model_folder)).embed(["a", "b " * 5000])) == (2, 384)


def test_the_default_model_is_registered_and_counted_in_the_cost(meant):
    meant.entity("Cat")
    assert meant.registry.packs[0].registered_embedding_model_names() == ["all-minilm-l6-v2"]
    assert meant.events("audit", verb="create")[0]["payload"]["resource"]["cost_unit"] == 2


def test_notes_are_scanned_exactly_when_no_pack_provides_an_index(meant):
    meant.note("The cat sleeps.")
    meant.reindex()
    meant.registry.runtime.note_search_provider = lambda reader, vector, where, limit: []
    assert meant.found("feline", "note") == []
    meant.registry.runtime.note_search_provider = None
    assert meant.found("feline", "note") == ["The cat sleeps."]


def test_the_vectors_of_records_come_in_the_order_asked_for(meant):
    meant.entities("Cat", "Kitten")
    meant.entity("Ledger", description=BOOKKEEPING)
    seqs = [entity.seq for entity in meant.read(lambda reader: reader.select(ENTITIES))]
    assert not meant.read(lambda reader: vectors.of_records(reader, seqs))[1].any()
    meant.reindex()
    rows, is_embedded = meant.read(lambda reader: vectors.of_records(reader, [seqs[2], 8000, seqs[0], seqs[1]]))
    assert is_embedded.tolist() == [True, False, True, True]
    assert np.linalg.norm(rows, axis=1) == pytest.approx([1, 0, 1, 1], abs=1e-3)
    assert rows[2] @ rows[3] > 0.6 > rows[2] @ rows[0]


def test_a_page_is_similar_by_its_text_and_is_listed_as_its_entity(meant):
    stock(meant)
    meant("desktop.save_page", name="Tuesday", text="Lava and ash poured from the erupting mountain.")

    def similar(name):
        found = meant.read(lambda reader: similar_to(reader, meant.meaning, reader.entities_named(name)[0], 5))
        return found and [(each.node.kind, each.node.name) for each in found]

    assert similar("Cat") is None
    meant.reindex()
    assert similar("Cat") == [("concept", "Dog")]
    assert (similar("Tuesday"), similar("Volcano")) == ([("concept", "Volcano")], [("document", "Tuesday")])
