"""Hearing of the steps in a pack's store, which the config file may place apart from the main one."""

from collections.abc import Callable

from khive_desktop.gui.api.core import Core
from khive_desktop.model.steps import Changed

#: Call it to hear no more.
Unfollow = Callable[[], None]


def is_kept_apart(core: Core, pack: str) -> bool:
    """If so, the session does not hear of its steps."""
    return core.registry.runtime_of(pack).store is not core.registry.runtime.store


def follow(core: Core, listener: Callable[[Changed], None], *packs: str) -> Unfollow:
    """`listener` hears of each step once, as soon as it is written."""
    stores = {core.registry.runtime_of(pack).store for pack in packs}
    for store in stores:
        store.subscribers.append(listener)

    def unfollow() -> None:
        while stores:
            stores.pop().subscribers.remove(listener)

    return unfollow
