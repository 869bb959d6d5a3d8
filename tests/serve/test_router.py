from khive_desktop.host.boot import boot
from khive_desktop.host.config import Config
from khive_desktop.serve.protocol import Message
from khive_desktop.serve.router import Router
from khive_desktop.serve.setup import Setup
from khive_desktop.store import holders


async def test_a_store_that_nobody_had_opened_stays_open_for_the_next_request(store_path, store_key, monkeypatch):
    monkeypatch.setenv("KHIVE_PASSPHRASE", store_key.recovery_key)
    assert not holders.last_knock(store_path)
    services = []
    with boot(None, None) as stand_in:
        router = Router(Setup(store_path, Config()), stand_in)
        for _ in range(2):
            await router.answer(Message(protocol_version=1, ops="stats()"))
            services.append(router._local)
        await router.close()
    assert services[0] is services[1] is not None
