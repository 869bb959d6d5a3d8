import pytest

from khive_desktop.store.backups.making import back_up
from tests.gui.features.store.test_backups import restore
from tests.packs.client import Client
from tests.serve.agent import call, over_socket


@pytest.fixture
def backup_that_trusts(store_path, store_key):
    with Client(store_path, store_key) as kg:
        kg("desktop.trust_agent", name="scout")
    back_up(store_path, store_key)


async def test_an_agent_stays_untrusted_after_a_restore_in_the_window(opened, backup_that_trusts, store_path):
    async with opened() as user:
        await user.do("desktop.trust_agent", name="scout", trusted=False)
        await user.menu("File", "Backups", "Restore a backup")
        await restore(user)
        async with over_socket(store_path) as agent:
            assert (await agent.error(call("create", kind="concept", name="Tides")))["code"] == "permission_denied"
