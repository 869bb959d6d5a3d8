"""Finds a pack by its name. A pack sees the unlocked data, so one that is only installed is never imported."""

from khive_desktop.host.built_in import BUILT_IN_PACKS
from khive_desktop.model.errors import BootError
from khive_desktop.runtime.pack import Pack

_GROUP = "khive_desktop.packs"


def find_pack(name: str) -> type[Pack]:
    built_in = {pack.name: pack for pack in BUILT_IN_PACKS}
    if name in built_in:
        return built_in[name]
    from importlib.metadata import entry_points

    installed = entry_points(group=_GROUP)
    offers = sorted({entry.value: entry for entry in installed.select(name=name)}.items())
    if not offers:
        known = list(dict.fromkeys([*built_in, *sorted(installed.names)]))
        message = f"unknown pack {name!r}; known: {', '.join(known)}"
        raise BootError(message, problem="unknown_pack", name=name, known=known)
    if len(offers) > 1:
        message = f"the pack {name} is installed twice: {' and '.join(home for home, _ in offers)}"
        raise BootError(message, problem="pack_redeclared", name=name)
    home, entry = offers[0]
    try:
        pack = entry.load()
    except Exception as error:
        message = f"the pack {name} could not be imported from {home}: {type(error).__name__}: {error}"
        raise BootError(message, problem="pack_import", name=name) from error
    if not (isinstance(pack, type) and issubclass(pack, Pack) and getattr(pack, "name", None) == name):
        raise BootError(f"{home} is not a Pack subclass whose name is {name!r}", problem="pack_import", name=name)
    return pack
