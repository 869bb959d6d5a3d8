"""Lists the stored records that break a rule which every write is held to, since they are older than the rule."""

from collections.abc import Iterator

from khive_desktop.model.validation import Snapshot, ValidationRule, Violation
from khive_desktop.packs.desktop.health.structural import delete_edge
from khive_desktop.runtime.rules import KindRules
from khive_desktop.store.reader import Reader
from khive_desktop.store.written import Written

KIND_RULES = "desktop/kind-rules"


def kind_rules_on(reader: Reader, rules: KindRules) -> ValidationRule:
    def check(graph: Snapshot) -> Iterator[Violation]:
        subjects = (*graph.entities, *graph.notes, *graph.edges)
        written = Written.everything(reader, (each.raw for each in subjects if not isinstance(each.raw, dict)))
        for record_id, reason in dict.fromkeys((each.record.id, each.error.reason) for each in rules.faults(written)):
            subject = graph.by_id[record_id]
            yield Violation(reason, subject, (delete_edge(graph, subject),) if subject.substrate == "edge" else ())

    advice = "The pack of each one's kind would refuse to write it as it is. Edit it to suit, or delete it."
    return ValidationRule(KIND_RULES, "error", check, "Against their kind's rules", advice)
