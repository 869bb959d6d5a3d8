"""Runs every rule, in order, whatever the ones before it found."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from khive_desktop.model.errors import InvalidInput, KhiveError
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.own_words import Vocabulary
from khive_desktop.model.validation import SEVERITIES, Snapshot, Subject, ValidationRule, Violation
from khive_desktop.packs.desktop.health.custom import custom_rule
from khive_desktop.packs.desktop.health.files import FILE_NAMES, GraphFile, read_files, snapshot_of
from khive_desktop.packs.desktop.health.kind_rules import KIND_RULES, kind_rules_on
from khive_desktop.packs.desktop.health.report import Finding, Report, RuleResult, reading_order
from khive_desktop.packs.desktop.health.rules_file import BadRules, RulesFile, parse_rules, rules_in
from khive_desktop.packs.desktop.health.sections import OPTIONAL_RULES
from khive_desktop.packs.desktop.health.structural import SORT_ORDER, STRUCTURAL_IDS, structural_rules
from khive_desktop.runtime.rules import KindRules
from khive_desktop.store import health
from khive_desktop.store.reader import Reader
from khive_desktop.store.vocabulary import read_vocabulary

# A rule, with the severity that the rules file gives it, which may be any text.
_Planned = tuple[ValidationRule, str]


@dataclass(frozen=True)
class Checker:
    """All that a run needs besides the graph, in a form that can be sent to another process.

    `rules` is TOML to use in place of the store's or the folder's own. `only` keeps some rules, by id.
    """

    ontology: Ontology
    pack_rules: tuple[ValidationRule, ...]
    kind_rules: KindRules
    rules: str | None = None
    no_rules: bool = False
    strict: bool = False
    only: tuple[str, ...] = ()
    #: Reports only on the stored records of these.
    namespaces: Collection[str] | None = None
    #: Whether a finding may name a record that is in the trash.
    names_deleted: bool = True

    def check_store(self, reader: Reader) -> Report:
        planned = self._plan(
            reader, health.saved_rules(reader) if self.rules is None else self.rules, read_vocabulary(reader)
        )
        graph = health.read_snapshot(reader, self.ontology, names_deleted=self.names_deleted)
        return self._run(planned, graph, None).dismissing(health.dismissed(reader))

    def rules_on(self, reader: Reader) -> dict[str, str]:
        """The title of each rule that is on in this store, by its id."""
        planned = self._plan(reader, health.saved_rules(reader), read_vocabulary(reader))
        return {rule.id: rule.title or rule.id for rule, _ in planned}

    def check_files(self, folder: Path) -> tuple[Report, dict[str, GraphFile]]:
        rules = rules_in(folder) if self.rules is None and not self.no_rules else self.rules or ""
        files = read_files(folder)
        graph = snapshot_of(files, self.ontology)
        return self._run(self._plan(files, rules, graph.words), graph, folder), files

    def load(self, text: str, words: Vocabulary) -> RulesFile:
        rules = parse_rules(text)
        for direction in rules.edge_direction_conventions.relations if rules.edge_direction_conventions else ():
            try:
                words.parse_relation(direction.relation)
            except InvalidInput as error:
                raise BadRules(f"in the rules: {error.reason}") from None
        built_in = {*STRUCTURAL_IDS, KIND_RULES, *(rule.id for rule in OPTIONAL_RULES)}
        built_in.update(rule.id for rule in self.pack_rules)
        own = {rule.id for rule in rules.rules}
        if taken := own & built_in:
            raise BadRules(f"the id {min(taken)!r} is that of a built-in rule")
        # One file serves people who load different packs, so a rule of a pack that is absent is no mistake.
        packs = {rule.id.partition("/")[0] for rule in self.pack_rules}
        for name in sorted(rules.severity.keys() - built_in - own):
            if "/" not in name or name.partition("/")[0] in packs:
                raise BadRules(f"in the rules, [severity] names the unknown rule {name!r}")
        return rules

    def _plan(self, checked: Reader | dict[str, GraphFile], text: str, words: Vocabulary) -> list[_Planned]:
        files = None if isinstance(checked, Reader) else checked
        planned: list[_Planned] = [(rule, rule.severity) for rule in structural_rules(files)]
        if not self.no_rules:
            rules = self.load(text, words)
            source = "store" if files is None else "files"
            planned += _configured(rules)
            of_packs = [rule for rule in self.pack_rules if rule.only_on in (None, source)]
            if isinstance(checked, Reader):
                of_packs.insert(0, kind_rules_on(checked, self.kind_rules))
            planned += ((rule, rule.severity) for rule in of_packs)
            planned = [(rule, rules.severity.get(rule.id, severity)) for rule, severity in planned]
        running = [rule.id for rule, _ in planned]
        if unknown := [name for name in self.only if name not in running]:
            raise InvalidInput(f"no rule {unknown[0]!r} is on; these are: {', '.join(running)}", field="only")
        return [each for each in planned if not self.only or each[0].id in self.only]

    def _run(self, planned: list[_Planned], graph: Snapshot, folder: Path | None) -> Report:
        results = [self._result(rule, severity, graph) for rule, severity in planned]
        entities, edges = (sum(map(self._in_scope, records)) for records in (graph.entities, graph.edges))
        return Report(results, entities, edges, self.strict, folder)

    def _in_scope(self, record: Subject | None) -> bool:
        return self.namespaces is None or record is None or record.get("namespace") in self.namespaces

    def _result(self, rule: ValidationRule, wanted: str, graph: Snapshot) -> RuleResult:
        title = rule.title or rule.id
        try:
            severity = next((each for each in SEVERITIES if each == wanted), None)
            if severity is None:
                raise InvalidInput(f"unknown severity {wanted!r}; valid: {', '.join(SEVERITIES)}")
            findings = [_finding(each, graph) for each in rule.check(graph) if self._in_scope(each.record)]
        except Exception as error:
            cause = error.reason if isinstance(error, KhiveError) else repr(error)
            return RuleResult(rule.id, "error", title, "", [Finding(f"the rule {rule.id} could not run: {cause}")])
        findings.sort(key=reading_order)
        fixable = len(findings) if rule.id == SORT_ORDER else sum(bool(finding.fixes) for finding in findings)
        return RuleResult(rule.id, severity, title, rule.advice, findings, fixable)


def _configured(rules: RulesFile) -> Iterator[_Planned]:
    yield from ((custom_rule(rule), rule.severity) for rule in rules.rules)
    for optional in OPTIONAL_RULES:
        if (section := getattr(rules, optional.section)) and section.enabled:
            yield optional.configured(section), optional.severity if section.severity is None else section.severity


def _finding(violation: Violation, graph: Snapshot) -> Finding:
    if (record := violation.record) is None:
        return Finding(violation.message)
    is_blank = not (record.id or record.kind or record.name)
    about = (record.id, record.substrate, record.kind, record.name, "" if is_blank else graph.title(record))
    if graph.source == "files":
        return Finding(violation.message, *about, file=FILE_NAMES[record.substrate], line=record.line)
    ends = [graph.by_id.get(end) for end in (record.source, record.target)] if record.substrate == "edge" else []
    nodes = [end for end in ends if end and end.substrate != "edge"]
    shown = nodes[0] if len(nodes) == 1 else record
    return Finding(violation.message, *about, violation.fixes, shown.get("seq"))
