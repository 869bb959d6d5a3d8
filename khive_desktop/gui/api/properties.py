"""The properties that records have, and their types."""

from collections.abc import Awaitable, Iterable

from khive_desktop.gui.api.core import Core
from khive_desktop.model.property_types import Property, PropertyType
from khive_desktop.store import properties
from khive_desktop.store.properties import Listed

__all__ = ["Listed", "all_properties", "properties_named", "set_type", "set_types"]


async def all_properties(core: Core) -> list[Listed]:
    """Of every namespace, by name. It reads every record, so keep the answer until the store changes."""
    return await core.read(properties.listed)


async def properties_named(core: Core, names: Iterable[str]) -> dict[str, Property]:
    wanted = list(names)
    return await core.read(lambda reader: properties.named(reader, wanted))


async def set_types(core: Core) -> dict[str, PropertyType]:
    """Only those that the user has set."""
    return await core.read(properties.set_types)


def set_type(core: Core, name: str, type_: PropertyType | None) -> Awaitable[object]:
    """With `None`, it is inferred again."""
    return core.do("desktop.set_property_type", name=name, type=type_)
