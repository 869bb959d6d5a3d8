"""`ACT STORE`: saves a group of entities in one step, does the act, says how many groups there are, and repeats."""

import asyncio
import sys
from pathlib import Path

from khive_desktop.host.boot import boot
from khive_desktop.store import file, keys, rekeying
from khive_desktop.store.backups import making, restoring

GROUP = 50
QUICK_KIB = 64


async def add_a_group(registry):
    count = (await registry.dispatch("stats", {}))["entities"]
    items = [{"kind": "concept", "name": f"Concept {count + number}"} for number in range(GROUP)]
    await registry.dispatch("create", {"items": items})
    return count // GROUP + 1


def live(act, store):
    keys._ARGON2_KIB = QUICK_KIB
    key = file.find_key(store, "secret")
    while True:
        with boot(store, key) as registry:
            print(asyncio.run(add_a_group(registry)), flush=True)
        if act == "passphrase":
            key = rekeying.change_passphrase(store, key, "secret").key
        elif act == "backup":
            making.back_up(store, key)
        elif act == "restore":
            restoring.restore(store, making.back_up(store, key)[0].path, key)


if __name__ == "__main__":
    live(sys.argv[1], Path(sys.argv[2]))
