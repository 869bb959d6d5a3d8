"""Several embedding engines on one store."""

import asyncio

import numpy as np
import pytest

from khive_desktop import KhiveError, Pack
from khive_desktop.model.steps import Author
from khive_desktop.search.embedders import unit_vectors
from khive_desktop.search.engines import Engine, Engines
from khive_desktop.store import vector_queue
from khive_desktop.store.listing import Filter
from khive_desktop.store.tables import NOTES


class Counting:
    def __init__(self, letters):
        self.fingerprint = letters

    def embed(self, texts):
        return np.array([[text.count(letter) for letter in self.fingerprint] for text in texts])


class TwoModels(Pack):
    name = "two"
    intentionally_verbless = True

    def register_embedders(self, runtime):
        runtime.embedders.update(ab=Counting("ab"), xyz=Counting("xyz"))


@pytest.fixture
def both(opening):
    with opening(packs=["kg", "desktop", TwoModels], embedding_model="ab") as client:
        yield client


def nearest(client, engine, text):
    meaning = client.registry.runtime.engine(engine)
    vector = unit_vectors(meaning.embedder(), [text])[0]

    def contents(reader):
        return [reader.record(near.seq).content for near in meaning.nearest(reader, NOTES, vector, Filter().live(), 5)]

    return client.read(contents)


def held(client):
    return dict(client.sql("SELECT engine, count(*) FROM vectors GROUP BY engine"))


def test_every_registered_model_embeds_and_answers_by_its_own_vectors(both):
    first, _ = both.note("aaa yyy"), both.note("bbb xxx")
    assert both.reindex() == 2
    assert (nearest(both, None, "a x"), nearest(both, "xyz", "a x")) == (["aaa yyy"], ["bbb xxx"])
    both.update(id=first, content="aaa zzz")
    assert held(both) == {"": 1, "xyz": 1}
    both.restart()
    assert both.reindex() == 1
    assert nearest(both, "xyz", "z") == ["aaa zzz"]


def test_a_record_left_to_one_engine_is_embedded_by_no_other(both):
    both.reindex()
    note = both.note("aaa xxx")

    def choose(tx):
        stored = tx.with_id(NOTES, note)
        vector_queue.leave_to(tx.db, stored.seq, "xyz")
        tx.save(stored, stored._replace(content="aaa yyy"))

    asyncio.run(both.registry.runtime.store.write(Author("test"), choose))
    both.reindex()
    assert held(both) == {"xyz": 1}


def test_erasing_takes_the_vectors_of_every_engine(both):
    note = both.note("aaa xxx")
    both.reindex()
    both.delete(id=note)
    both("desktop.erase", ids=[note])
    assert (held(both), both.sql("SELECT * FROM to_embed")) == ({}, [])


def test_an_unknown_engine_is_refused_with_the_known_ones(both):
    with pytest.raises(KhiveError, match="unknown embedding model: 'other'; known: ab, xyz"):
        both.registry.runtime.engine("other")


def configured(client, *engines):
    found = Engines(client.registry.runtime.store, engines)
    found.embedders["ab"] = Counting("ab")
    found.settle()
    return found


def test_a_model_of_other_dimensions_than_configured_stores_nothing(both):
    both.note("aaa")
    with pytest.raises(KhiveError, match="dims = 384, but the model's vectors have 2"):
        asyncio.run(configured(both, Engine("small", "ab", 384)).catch_up())
    assert held(both) == {}


def test_indexing_afresh_drops_an_engine_that_is_gone(both):
    both.note("aaa xxx")
    both.reindex()
    alone = configured(both, Engine("small", "ab", 2))
    assert alone.named("small") is alone.named("ab") is alone.default
    assert (asyncio.run(alone.catch_up()), held(both)) == (0, {"": 1, "xyz": 1})
    assert (asyncio.run(configured(both, Engine("small", "ab")).catch_up(afresh=True)), held(both)) == (1, {"": 1})
