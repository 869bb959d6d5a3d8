import pytest

from tests.packs.client import Client
from tests.packs.desktop.health.graphs import write_graph


@pytest.fixture(scope="module")
def no_store():
    with Client() as client:
        yield client


@pytest.fixture
def check(no_store, tmp_path):
    """Writes the files and validates them. `check(None, None)` takes them as they are."""

    def run(entities=(), edges=(), notes=None, rules=None, **params):
        write_graph(tmp_path, entities, edges, notes, rules)
        return no_store("desktop.validate_files", path=str(tmp_path), **params)

    return run
