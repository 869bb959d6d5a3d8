import pytest

from khive_desktop.packs.desktop.pages.folders import verbs
from tests.folders.vault import Vault


@pytest.fixture
def vault(kg, tmp_path, monkeypatch):
    # These tests finish changing the files before they compare.
    monkeypatch.setattr(verbs, "_SETTLING_SECONDS", 0)
    return Vault(kg, tmp_path / "vault")
