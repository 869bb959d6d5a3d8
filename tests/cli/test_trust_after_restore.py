import pytest

from khive_desktop.store import file
from tests.packs.client import Client


def trust(path, key, **names):
    with Client(path, key) as kg:
        for name, trusted in names.items():
            kg("desktop.trust_agent", name=name, trusted=trusted)


def trusted(path, key):
    with Client(path, key) as kg:
        return [agent["name"] for agent in kg("desktop.agents")["agents"] if agent["trusted"]]


@pytest.fixture
def backup(khive, store_path, store_key):
    trust(store_path, store_key, revoked=True, kept=True)
    khive("backup", "copy.khive")
    trust(store_path, store_key, revoked=False, newer=True)
    return "copy.khive"


def test_a_restore_leaves_trust_as_it_is(khive, backup, store_path, store_key):
    khive("restore", backup)
    assert trusted(store_path, store_key) == ["kept", "newer"]


@pytest.mark.parametrize("left", [None, 0, 8192], ids=["gone", "emptied", "cut short"])
def test_nobody_is_trusted_if_the_store_cannot_tell(khive, backup, store_path, store_key, left):
    if left is None:
        store_path.unlink()
    else:
        store_path.write_bytes(store_path.read_bytes()[:left])
    khive("restore", backup)
    assert trusted(store_path, store_key) == []


def test_nobody_is_trusted_if_only_the_backups_key_is_known(khive, backup, store_path, tmp_path):
    key = file.create(tmp_path / "other.khive", "another passphrase")
    trust(tmp_path / "other.khive", key, revoked=True, kept=True)
    khive("restore", "other.khive", KHIVE_PASSPHRASE="forgotten", KHIVE_BACKUP_PASSPHRASE=key.recovery_key)
    assert trusted(store_path, key) == []


def test_a_complete_export_brings_no_trust(kg, tmp_path):
    kg("desktop.trust_agent", name="scout")
    kg("desktop.export", path=str(tmp_path / "all.zip"), format="complete")
    kg("desktop.trust_agent", name="scout", trusted=False)
    kg.take(tmp_path / "all.zip")
    assert [agent["trusted"] for agent in kg("desktop.agents")["agents"]] == [False]
