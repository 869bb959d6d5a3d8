"""What `propose(help=true)` adds to its parameters: each changeset's shape, and the kinds and relations."""

from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.values import Json
from khive_desktop.packs.kg.changesets import CHANGESETS
from khive_desktop.runtime.registry import Registry

_ADVICE = (
    "A key with ? is optional. Every id is a full UUID; in add_subgraph an end may also be another part's ref. "
    "A patch's tags replace the whole list, so repeat those that stay. "
    "A relation's ends are its legal kinds as source>target, where * is any. "
    "The owner's own kinds and relations (see desktop.vocabulary) work too; propose one more only if none fits."
)
_ANY_PAIR = ' links_to joins any two entities: use it when nothing else is legal, with labels such as ["married to"].'


def proposal_help(registry: Registry) -> Json:
    ends = {name: relation.pairs.split() for name, relation in RELATIONS.items()} | {"annotates": ["note>any record"]}
    for rule in (rule for pack in registry.packs for rule in pack.endpoint_rules):
        ends[rule.relation].append(f"{rule.source}>{rule.target}")
    ontology = registry.runtime.ontology
    return {
        "advice": _ADVICE + (_ANY_PAIR if "*>*" in ends["links_to"] else ""),
        "changesets": {kind: model.shape() for kind, model in CHANGESETS.items() if kind != "compound"},
        "entity_kinds": list(ontology.entity_kinds),
        "note_kinds": list(ontology.note_kinds),
        "relations": {name: f"{RELATIONS[name].meaning}; ends: {', '.join(legal)}" for name, legal in ends.items()},
    }
