"""The verbs for the types of properties."""

from khive_desktop.model.property_types import TYPE_TITLES, PropertyType
from khive_desktop.model.records import shortened
from khive_desktop.model.values import Json, check_not_blank
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store import properties
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction


class SetPropertyTypeParams(Params):
    name: str
    """The property, on entities, notes and edges alike. No record need have it yet."""
    type: PropertyType | None = None
    """Without it, the type is inferred from the values again."""


@verb("desktop.properties", "Assertive")
async def list_properties(call: Call, params: Params) -> Json:
    """Lists the properties, each with its type, whether that was set or inferred, and how many records have it."""

    def read(reader: Reader) -> Json:
        found = properties.listed(reader, call.token.visible_namespaces)
        return {
            "properties": [
                {"name": each.name, "type": each.type, "is_set": each.is_set, "choices": list(each.choices)}
                | {"entities": entities, "notes": notes, "edges": edges}
                for each, entities, notes, edges in found
            ]
        }

    return await call.read(read)


@verb("desktop.set_property_type", "Declaration")
async def set_property_type(call: Call, params: SetPropertyTypeParams) -> Json:
    """Sets how a property's values are sorted, filtered and edited. No value changes."""
    name = check_not_blank(params.name, "name")

    def run(tx: Transaction) -> Json:
        properties.set_type(tx, name, params.type)
        if params.type:
            tx.name = f"Set the type of “{shortened(name)}” to {TYPE_TITLES[params.type].lower()}"
        else:
            tx.name = f"Infer the type of “{shortened(name)}”"
        now = properties.named(tx, [name], call.token.visible_namespaces)[name]
        return {"name": name, "type": now.type, "is_set": now.is_set}

    return await call.write(run)


HANDLERS = (list_properties, set_property_type)
