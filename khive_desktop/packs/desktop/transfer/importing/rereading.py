"""Takes what a row has changed, wherever the user has not changed the same thing."""

from khive_desktop.model.merging import tidy_aliases
from khive_desktop.model.records import Edge, Entity
from khive_desktop.model.three_way import carry_over_map, carry_over_set
from khive_desktop.model.values import Json
from khive_desktop.model.weights import ORIGINALS, given_weight, weight_of, weight_text, with_weight
from khive_desktop.model.workspaces import fitted_to
from khive_desktop.packs.desktop.transfer.importing.identity import catalogue

#: An edge's weight and metadata.
EdgeValues = tuple[float, Json | None]
#: The row's new values that were not taken, by the name of their field or property.
Untaken = Json


def reread_entity(entity: Entity, before: Json, now: Json) -> tuple[Entity, Untaken]:
    if before == now:
        return entity, {}
    changed: Json = {}
    untaken: Untaken = {}
    for field in ("name", "description", *(["entity_type"] if now["kind"] == entity.kind else [])):
        held = getattr(entity, field)
        if held == before.get(field):
            changed[field] = now.get(field)
        elif now.get(field) not in (held, before.get(field)):
            untaken[field] = now.get(field)
    name = changed.get("name", entity.name)
    aliases = carry_over_set(entity.aliases, before.get("aliases", []), now.get("aliases", []))
    aliases = catalogue.with_key_moved(aliases, before, now)
    properties, clashes = carry_over_map(entity.properties, before.get("properties"), now.get("properties"))
    reread = entity._replace(
        aliases=tidy_aliases(name, [*aliases, {"alias": entity.name, "origin": "rename"}]),
        tags=carry_over_set(entity.tags, before.get("tags", []), now.get("tags", [])),
        properties=fitted_to(entity.kind, properties),
        **changed,
    )
    # The user never chose the number of a row.
    return reread, untaken | {key: now.get("properties", {}).get(key) for key in clashes if key != "source_id"}


def reread_edge(edge: Edge, before: EdgeValues, now: EdgeValues) -> tuple[Edge, Untaken]:
    held, was, wanted = weight_of(edge), given_weight(*before), given_weight(*now)
    metadata, clashes = carry_over_map(edge.metadata, before[1], now[1])
    reread = edge._replace(weight=now[0] if held == was else edge.weight, metadata=metadata)
    untaken: Untaken = {} if held == was or wanted in (held, was) else {"weight": weight_text(wanted)}
    untaken |= {key: (now[1] or {}).get(key) for key in clashes if key != ORIGINALS or held == was}
    return with_weight(reread, wanted if held == was else held), untaken
