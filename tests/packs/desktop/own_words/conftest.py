import pytest

from tests.folders.vault import Vault
from tests.packs.client import Client


@pytest.fixture
def take(kg, tmp_path):
    def run(options=None, **texts):
        for name, text in texts.items():
            (tmp_path / f"{name}.csv").write_text(text, "utf-8")
        return kg.take(*(tmp_path / f"{name}.csv" for name in texts), **options or {})

    return run


@pytest.fixture
def vault(kg, tmp_path):
    return Vault(kg, tmp_path / "vault")


@pytest.fixture
def other():
    with Client(no_embed=True) as client:
        yield client
