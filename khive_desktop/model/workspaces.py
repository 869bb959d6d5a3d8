"""The one rule for the entity kind `workspace`."""

from collections.abc import Mapping
from typing import Any

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import Json

WORKSPACE = "workspace"
SCHEMA_VERSION = "schema_version"


def check_schema_version(properties: object) -> None:
    if not (isinstance(properties, Mapping) and type(properties.get(SCHEMA_VERSION)) is int):
        message = f"a workspace needs the property {SCHEMA_VERSION}, and it must be an integer such as 1"
        raise InvalidInput(message, field="properties")


def fitted_to(kind: str, properties: Json | None) -> Json | None:
    """For the roads on which a person picks a kind and is not asked for properties: a workspace starts at version 1.

    A version that a table gave as digits becomes their number, and any other is kept under another key.
    """
    given: Any = (properties or {}).get(SCHEMA_VERSION)
    if kind != WORKSPACE or type(given) is int:
        return properties
    if isinstance(given, str) and given.isdecimal() and len(given) < 19:
        return (properties or {}) | {SCHEMA_VERSION: int(given)}
    return (properties or {}) | {SCHEMA_VERSION: 1} | ({} if given is None else {f"former_{SCHEMA_VERSION}": given})
