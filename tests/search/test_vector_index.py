"""The index against an exact scan, on vectors that a seeded model makes from each text."""

import zlib

import numpy as np
import pytest

from khive_desktop.search.embedders import unit_vectors
from khive_desktop.search.vector_index import scanned
from khive_desktop.store.listing import Filter
from khive_desktop.store.tables import ENTITIES
from tests.search.test_meaning import pack_with

COUNT = 1000


class Scatter:
    fingerprint = "scatter"

    def embed(self, texts):
        return [np.random.default_rng(zlib.crc32(text.encode())).normal(size=12) for text in texts]


@pytest.fixture
def options():
    return pack_with("scatter", Scatter())


@pytest.fixture
def kg(opening, options):
    with opening(**options) as kg:
        add(kg, (f"point {number}" for number in range(COUNT)))
        kg.reindex()
        yield kg


def add(kg, names):
    return kg.create(kind="concept", items=[{"name": name} for name in names])


def index_of(kg):
    return kg.meaning.indexer.indexes["entities"]


def recall(kg, where=None):
    where, queries = where or Filter().live(), unit_vectors(Scatter(), [f"query {number}" for number in range(20)])

    def measure(reader):
        found = [index_of(kg).nearest(reader, query, where, 10) for query in queries]
        exact = [scanned(reader, ENTITIES, query, where, 10) for query in queries]
        pairs = [pair for ours, best in zip(found, exact, strict=True) for pair in zip(ours, best, strict=True)]
        return np.mean([ours.similarity > best.similarity - 1e-5 for ours, best in pairs])

    return kg.read(measure)


def saved(kg):
    return kg.sql("SELECT consumer, graph FROM vector_indexes")


def test_the_saved_index_is_loaded_with_no_new_building(kg, monkeypatch):
    assert recall(kg) > 0.97
    kg.restart()
    monkeypatch.setattr("khive_desktop.search.neighbour_graph.NeighbourGraph.add", None)
    kg.reindex()
    assert (len(index_of(kg).graph), recall(kg) > 0.97) == (COUNT, True)


def test_shards_find_what_one_graph_would_and_a_lost_one_is_built_again(opening, options, monkeypatch):
    monkeypatch.setattr("khive_desktop.search.shards.SHARD_SIZE", 150)
    with opening(**options) as kg:
        add(kg, (f"point {number}" for number in range(COUNT)))
        kg.reindex()
        before = dict(saved(kg))
        assert (len(before), recall(kg) > 0.97) == (7, True)
        add(kg, (f"later {number}" for number in range(20)))
        kg.reindex()
        assert [name for name, graph in saved(kg) if graph != before[name]] == ["entity_search #6"]
        kg.write_unchecked(lambda tx: tx.db.execute("DELETE FROM vector_indexes WHERE consumer GLOB '*#3'"))
        kg.restart()
        kg.reindex()
        assert (len(index_of(kg).graph), len(saved(kg)), recall(kg) > 0.97) == (COUNT + 20, 7, True)


def test_the_saved_index_holds_no_vector(kg):
    kg.note("a note")
    kg.reindex()
    graphs = dict(saved(kg))
    assert set(graphs) == {"entity_search", "note_search"}
    for (vector,) in kg.sql("SELECT vector FROM vectors LIMIT 20"):
        assert np.frombuffer(vector, "<f2").astype("<f4").tobytes()[:16] not in graphs["entity_search"]


def test_vectors_newer_than_the_index_are_found_and_then_merged(kg, opening, options):
    before = saved(kg)
    with opening(**options) as other:
        add(other, [f"query {number}" for number in range(20)])
        other.reindex()
    assert (len(index_of(kg).graph), recall(kg) > 0.97) == (COUNT, True)
    assert pytest.approx(kg.search(kind="entity", query="query 7")[0]["score"]) == 0.5 + 2 / 11
    kg.restart()
    kg.reindex()
    assert (len(index_of(kg).graph), saved(kg)) == (COUNT + 20, before)


@pytest.mark.parametrize(("deleted", "held"), [(150, COUNT), (600, 400), (COUNT, 0)])
def test_deleted_records_are_passed_over_until_there_are_enough_to_rebuild_for(kg, deleted, held):
    ids = [entity.id for entity in kg.read(lambda reader: reader.select(ENTITIES))]
    kg("desktop.delete", ids=ids[:deleted])
    kg.restart()
    kg.reindex()
    assert len(index_of(kg).graph) == held
    kg.undo()
    kg.reindex()
    assert recall(kg) > 0.97


def test_searches_pass_through_the_places_of_deleted_records(kg):
    kg("desktop.delete", ids=[entity.id for entity in kg.read(lambda reader: reader.select(ENTITIES))][:190])
    assert recall(kg) > 0.97
    kg.restart()
    kg.reindex()
    assert (len(index_of(kg).graph), recall(kg) > 0.97) == (COUNT, True)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE vector_indexes SET graph = CAST(substr(graph, 1, 5000) || zeroblob(99) || substr(graph, 5100) AS BLOB)",
        "UPDATE vector_indexes SET graph = x''",
        "UPDATE vector_indexes SET fingerprint = 'another'",
        "DELETE FROM vector_indexes",
    ],
)
def test_a_damaged_index_is_rebuilt_without_embedding_again(kg, damage):
    kg.sql(damage)
    kg.restart()
    assert kg.reindex() == 0
    assert (len(index_of(kg).graph), recall(kg) > 0.97) == (COUNT, True)
    assert len(saved(kg)[0][1]) > 100 * COUNT


def test_a_narrow_filter_loses_nothing(kg):
    assert recall(kg, Filter().below("seq", 8 * 30)) == 1


def test_a_crowd_of_identical_texts_does_not_trap_the_search(opening, options):
    with opening(**options) as kg:
        for start in range(0, 900, 300):
            add(kg, ["Untitled"] * 600 + [f"point {number}" for number in range(start, start + 300)])
        kg.reindex()
        assert recall(kg) > 0.97
        # The latest is embedded first, so it is the one that the others share their place with.
        last = kg.read(lambda reader: reader.entities_named("Untitled"))[-1]
        kg.delete(id=last.id)
        kg.restart()
        kg.reindex()
        assert (len(index_of(kg).graph), recall(kg) > 0.97) == (2700, True)
        assert kg.arms("Untitled")["vector"]["candidate_count"] == 40
