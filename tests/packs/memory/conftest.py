import asyncio

import pytest

from khive_desktop import Identity
from khive_desktop.model.steps import Author
from khive_desktop.model.time import now_micros
from khive_desktop.runtime.pack import Pack
from khive_desktop.store.tables import NOTES
from tests.packs.client import Client

DAY = 86_400_000_000


class Remembering(Client):
    def remember(self, content, **params):
        return self("memory.remember", content=content, **params)["id"]

    def recall(self, query, **params):
        return self("memory.recall", query=query, **params)

    def recalled(self, query, **params):
        return [hit["id"] for hit in self.recall(query, **params)]

    def parts(self, query, **params):
        return {hit["id"]: hit["breakdown"] for hit in self.recall(query, include_breakdown=True, **params)}

    def alter(self, memory_id, days_old=None, **fields):
        """What no verb can set."""
        if days_old is not None:
            fields["created_at"] = now_micros() - int(days_old * DAY)

        def run(tx):
            stored = tx.with_id(NOTES, memory_id)
            tx.save(stored, stored._replace(**fields))

        asyncio.run(self.registry.runtime_of("memory").store.write(Author("test"), run))


class Compass:
    """An embedder with known cosines: a text points where the last of these words in it does."""

    ways = {"north": (1, 0), "polar": (1, 0), "slant": (0.6, 0.8), "faint": (0.15, 0.9887), "askew": (0.05, 0.9987)}  # noqa: RUF012

    def __init__(self, fingerprint):
        self.fingerprint = fingerprint

    def embed(self, texts):
        return [next((self.ways[word] for word in text.split()[::-1] if word in self.ways), (0, 1)) for text in texts]


class Compasses(Pack):
    name = "compasses"
    intentionally_verbless = True

    def register_embedders(self, runtime):
        runtime.embedders.update(first=Compass("first"), second=Compass("second"))


@pytest.fixture
def opening(store_path, store_key):
    return lambda **options: Remembering(store_path, store_key, **options)


@pytest.fixture
def mind():
    """With no model."""
    with Remembering() as client:
        yield client


@pytest.fixture
def with_compass(opening):
    return lambda: opening(packs=["kg", "desktop", "memory", "brain", Compasses], embedding_model="first")


@pytest.fixture
def compass(with_compass):
    with with_compass() as client:
        yield client


@pytest.fixture
def scout():
    return Identity(actor_id="scout")
