import asyncio

import pytest

from tests.packs.client import Client


class Embedding(Client):
    @property
    def meaning(self):
        return self.registry.runtime.meaning

    def reindex(self):
        return asyncio.run(self.registry.runtime.reindex())

    def sql(self, statement, *args):
        """Straight to the file, behind the program's back."""
        from khive_desktop.model.steps import Author

        store = self.registry.runtime.store
        return asyncio.run(store.write(Author("test"), lambda tx: tx.db.execute(statement, args).fetchall()))

    def arms(self, query, kind="entity"):
        return self.search(kind=kind, query=query).beside["arm_participation"]


@pytest.fixture
def opening(store_path, store_key):
    """Opens the store once more, as another program would."""
    return lambda **options: Embedding(store_path, store_key, **options)


@pytest.fixture
def meant(with_model, opening):
    """As `kg`, with the real model."""
    with opening() as client:
        yield client
