"""Applies the fixes that rules offer, inside one step."""

import hashlib
from contextlib import nullcontext
from dataclasses import dataclass, replace

from khive_desktop.model.errors import REFUSALS, Conflict, InvalidInput
from khive_desktop.model.merging import tidy_aliases
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.pages import taken_over
from khive_desktop.model.records import Edge, Entity, Node, counted, natural_key, quoted
from khive_desktop.model.relations import PLAIN_LINK
from khive_desktop.model.substrate import Substrate, substrate_of
from khive_desktop.model.validation import Fix
from khive_desktop.model.values import Json, check_json, check_not_blank, check_properties
from khive_desktop.packs.desktop.health.pipeline import Checker
from khive_desktop.packs.desktop.health.report import RuleResult
from khive_desktop.packs.kg.changing_kind import change_kind, make_plain_link
from khive_desktop.packs.kg.delete import delete_record, remove_edges
from khive_desktop.packs.kg.link import between
from khive_desktop.packs.kg.rewiring import yield_to_twin
from khive_desktop.packs.kg.update import save_edit
from khive_desktop.store.reader import ENDPOINT_TABLES, GRAPH_TABLES
from khive_desktop.store.tables import dumps
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import read_vocabulary

_PROGRESS_EVERY = 1000


def _renamed(entity: Entity, name: str) -> Entity:
    old = entity.name.strip()
    kept = [] if old == check_not_blank(name, "name") else [{"alias": old, "origin": "rename"}]
    return entity._replace(name=name, aliases=tidy_aliases(name, [*entity.aliases, *kept]))


def _edited(entity: Entity, action: str, value: Json) -> Entity:
    check_json(value, "the fix")
    if action == "rename":
        return _renamed(entity, value.get("name", ""))
    check_properties(value)
    return entity._replace(properties=(entity.properties or {}) | value)


def _reclassify(tx: Transaction, ontology: Ontology, entity: Entity, kind: str) -> None:
    # Only an edge to or from a note can fail to become a plain link, which is found out part-way.
    edges = (edge for edge in tx.edges_touching([entity.seq]) if edge.relation != "annotates")
    ends = (end for edge in edges for end in (edge.source_seq, edge.target_seq))
    with tx.savepoint() if any(substrate_of(end) != Substrate.ENTITY for end in ends) else nullcontext():
        if not ontology.find_entity_kind(entity.kind) and entity.kind not in entity.tags:
            entity = tx.save(entity, entity._replace(tags=[*entity.tags, entity.kind]))
        change_kind(tx, ontology, entity, kind)


def _mend_edge(tx: Transaction, ontology: Ontology, edge: Edge, action: str) -> None:
    source, target = (tx.find_live(end, ENDPOINT_TABLES) for end in (edge.source_id, edge.target_id))
    if action == "loosen":
        ontology.check_ends(PLAIN_LINK, source, target)
        make_plain_link(tx, edge)
        return
    ontology.check_ends(edge.relation, target, source, edge.own_relation)
    turned = between(taken_over(edge), target, source)
    twin = tx.edge_at(*natural_key(turned))
    if twin and twin.seq != edge.seq:
        yield_to_twin(tx, twin, turned, fold=True)
        remove_edges(tx, [edge])
    else:
        save_edit(tx, edge, turned)


@dataclass(frozen=True)
class Fixing:
    """A write. The rules run again inside it, so no fix rests on a finding that has stopped being true.

    `ids` keeps the findings on some records, and `choice` picks among a finding's fixes. `expected` is the `plan`
    that a dry run gave.
    """

    checker: Checker
    ids: frozenset[str] | None = None
    choice: int = 0
    dry_run: bool = False
    expected: str | None = None

    def __call__(self, tx: Transaction) -> Json:
        done: list[Json] = []
        skipped: list[Json] = []
        titles = []
        tx.progress("Checking", 0.0)
        with tx.savepoint(keep=not self.dry_run):
            for rule in self.checker.check_store(tx).rules:
                before = len(done)
                if rule.fixable:
                    # An earlier rule's fixes may have mended, or removed, what this one found.
                    (current,) = replace(self.checker, only=(rule.id,)).check_store(tx).rules if done else (rule,)
                    self._fix_all(tx, current, done, skipped)
                titles += [rule.title] * (len(done) > before)
        plan = hashlib.sha256(dumps(done).encode()).hexdigest()
        if self.expected not in (None, plan):
            raise Conflict("the graph has changed since the preview, and nothing was fixed", reason="plan_changed")
        tx.name = done[0]["summary"] if len(done) == 1 else f"Fix {counted(len(done), 'finding')}: {', '.join(titles)}"
        return {"fixed": len(done), "changes": done, "skipped": skipped, "plan": plan, "dry_run": self.dry_run}

    def _fix_all(self, tx: Transaction, rule: RuleResult, done: list[Json], skipped: list[Json]) -> None:
        fixes: dict[str, Fix] = {}
        for finding in rule.findings:
            if self.choice < len(finding.fixes) and (self.ids is None or finding.id in self.ids):
                # A record's second fix was worked out before its first was made.
                fixes.setdefault(finding.fixes[self.choice].record_id, finding.fixes[self.choice])
        for count, fix in enumerate(sorted(fixes.values(), key=lambda fix: fix.summary.casefold())):
            if count % _PROGRESS_EVERY == 0:
                tx.progress("Fixing", count / len(fixes))
            entry = {"rule_id": rule.id, "id": fix.record_id, "action": fix.action, "summary": fix.summary}
            try:
                with tx.part(fix.summary), tx.savepoint() if self._may_break_a_rule(tx, fix) else nullcontext():
                    self._apply(tx, fix)
            except REFUSALS as error:
                skipped.append(entry | {"reason": error.reason})
            else:
                done.append(entry)

    def _may_break_a_rule(self, tx: Transaction, fix: Fix) -> bool:
        """Only such a fix gets a savepoint, in which it can be refused alone."""
        record = tx.find_live(fix.record_id, GRAPH_TABLES)
        if fix.action == "delete":
            return False
        touched = tx.ends_of([record]).values() if isinstance(record, Edge) else [record]
        kinds = {each.kind for each in touched if isinstance(each, Node)}
        if fix.action == "reclassify":
            kinds.add(self.checker.ontology.entity_kind_in(read_vocabulary(tx), (fix.value or {}).get("kind", "")).base)
        return not kinds.isdisjoint(self.checker.kind_rules.hooks)

    def _apply(self, tx: Transaction, fix: Fix) -> None:
        """A refusal comes before any write, since many nested savepoints take quadratic time."""
        record = tx.find_live(fix.record_id, GRAPH_TABLES)
        ontology = self.checker.ontology
        if fix.action == "delete":
            delete_record(tx, record)
        elif isinstance(record, Edge) and fix.action in ("reverse", "loosen"):
            _mend_edge(tx, ontology, record, fix.action)
        elif isinstance(record, Entity) and fix.action in ("rename", "set_properties"):
            save_edit(tx, record, _edited(record, fix.action, fix.value or {}))
        elif isinstance(record, Entity) and fix.action == "reclassify":
            _reclassify(tx, ontology, record, (fix.value or {}).get("kind", ""))
        else:
            raise InvalidInput(f"the fix {fix.action!r} does not apply to {quoted(record)}")
