"""Hearing of the steps in a pack's store, which the config file may place apart from the main one."""

from psygnal import SignalInstance

from khive_desktop.gui.api.core import Core


def is_kept_apart(core: Core, pack: str) -> bool:
    """If so, the session does not hear of its steps."""
    return core.registry.runtime_of(pack).store is not core.store


def steps_of(core: Core, pack: str) -> SignalInstance:
    """It gives a `Changed` as soon as that is written."""
    return core.registry.runtime_of(pack).store.changed
