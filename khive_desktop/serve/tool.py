"""The description of the one MCP tool. It is all that an agent may ever read of this program."""

from khive_desktop.host.agents import access_to
from khive_desktop.model.relations import RELATIONS
from khive_desktop.runtime.registry import Registry

# Some clients cut a description after about 2,000 characters, so the method comes first and the reference after.
_METHOD = """\
Reads a person's knowledge graph of entities, edges and notes, and proposes changes to it. {rule}

1. Search first, also under other spellings, so as not to propose a duplicate:
  [search(kind="entity", query="tides"), search(kind="note", query="tides")]
2. Read what you found. Results show 8-digit ids; get gives the full UUID, which a changeset needs:
  search(kind="entity", query="moon") | get(id=$prev[0].id) | neighbors(id=$prev.id)
3. Propose. The title says what changes; the description says why, and names your source. What belongs together goes \
in one add_subgraph, with notes as evidence. An end is a ref of the same changeset, or the full UUID of an existing \
record: link to what exists, and never add it again.
  propose(title="Add spring tides", description="From ch. 2 of Pugh, Tides.", changeset={{"kind": "add_subgraph", \
"entities": [{{"ref": "spring", "kind": "concept", "name": "Spring tide", "description": "The larger tide at new and \
full moon."}}], "edges": [{{"source": "spring", "relation": "variant_of", "target": "<full UUID>"}}], "notes": \
[{{"kind": "reference", "content": "Pugh, ch. 2: sun and moon align.", "annotates": ["spring"]}}]}})
4. Nothing changes until the owner approves, so do not wait or propose it again. Later, see what became of yours:
  list(kind="proposal")
If changes were requested, read the comments in list(kind="event", event_kind="proposal_reviewed", \
observed=["<full_id>"]), propose anew with parent_id="<full_id>", and withdraw the old one.

Arguments are name=value with JSON values. [a(), b()] runs independent calls; a() | b(x=$prev.id) stops at a failure. \
At most 100 calls. Check each result's "ok". Any verb(help=true) explains its parameters.
"""

_REVIEWED = "The owner reviews each proposal; direct writes are denied unless they have trusted you."
_IN_MEMORY = "This graph is a scratch one in memory, so here you may also write directly."

_CHANGESETS = """\
Changesets, by "kind" (? is optional; every id is a full UUID):
- add_subgraph: entities [{ref, kind, name, description?, entity_type?, properties?, tags?}], edges [{ref?, source, \
target, relation, weight?, labels?}], notes [{ref?, kind, content, name?, annotates: [ref or id]}]
- add_entity: entity {kind, name, description?, properties?, tags?}
- update_entity: id, patch {name?, description?, properties?, tags?}
- add_edge: source, target, relation, weight?
- add_note: note {kind, content, name?, properties?}
- merge_entities: into, from
- supersede_entity: old, new
"""

_ANY_PAIR = 'links_to joins any two entities: use it when nothing else is legal, with labels such as ["married to"].'


def _relations(registry: Registry) -> list[str]:
    pairs = {name: relation.pairs.split() for name, relation in RELATIONS.items()} | {"annotates": ["note>any record"]}
    for rule in (rule for pack in registry.packs for rule in pack.endpoint_rules):
        pairs[rule.relation].append(f"{rule.source}>{rule.target}")
    lines = [f"- {name} ({RELATIONS[name].meaning}): {', '.join(legal)}" for name, legal in pairs.items()]
    return [*lines, _ANY_PAIR] if "*>*" in pairs["links_to"] else lines


def _verbs(registry: Registry, *, in_memory: bool) -> list[str]:
    handlers = registry.all_verbs()
    lines = ["Verbs:"]
    for handler in handlers:
        if access_to(handler.name, registry.packs) == "any agent":
            required = ", ".join(name for name, field in handler.params.model_fields.items() if field.is_required())
            lines.append(f"- {handler.name}({required}): {handler.description.splitlines()[0]}")
    headings = {"trusted agents": "Direct writes, if the owner has trusted you", "owner only": "The owner's alone"}
    for access, heading in headings.items():
        names = ", ".join(handler.name for handler in handlers if access_to(handler.name, registry.packs) == access)
        lines.append(f"{'Also' if in_memory else heading}: {names}")
    return lines


def describe(registry: Registry, *, in_memory: bool) -> str:
    ontology = registry.runtime.ontology
    parts = (
        _METHOD.format(rule=_IN_MEMORY if in_memory else _REVIEWED),
        _CHANGESETS,
        f"Entity kinds: {', '.join(ontology.entity_kinds)}",
        f"Note kinds: {', '.join(ontology.note_kinds)}",
        "Relations, each with what it says of source and target, and its legal kinds as source>target (* is any):",
        *_relations(registry),
        "",
        *_verbs(registry, in_memory=in_memory),
    )
    return "\n".join(parts)
