"""What a run found, as plain values that can leave a process, and its three formats."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from khive_desktop.model.records import counted
from khive_desktop.model.validation import Fix, Severity
from khive_desktop.model.values import Json

_SHOWN_BRIEFLY = 2
_GITHUB_LEVELS = {"error": "error", "warning": "warning", "info": "notice"}
_GITHUB_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


class Finding(NamedTuple):
    """`seq` is the stored record to go to: the one at fault, or for an edge that cannot be drawn, the end it has."""

    message: str
    id: str = ""
    substrate: str = ""
    kind: str = ""
    name: str = ""
    title: str = ""
    fixes: tuple[Fix, ...] = ()
    seq: int = 0
    file: str = ""
    line: int = 0


def reading_order(finding: Finding) -> tuple[str, str, str]:
    return finding.title.casefold(), finding.id, finding.message


def _report_order(finding: Finding) -> tuple[str, str, int, str]:
    return finding.id, finding.file, 0 if finding.id else finding.line, finding.message


@dataclass
class RuleResult:
    """`findings` are in `reading_order`, for the window. A report lists them by id."""

    id: str
    severity: Severity
    title: str
    advice: str
    findings: list[Finding]
    #: How many of the findings have a fix.
    fixable: int = 0
    #: What it found besides, and the user has chosen to live with.
    dismissed: list[Finding] = field(default_factory=list)

    def dismissing(self, record_ids: Collection[str]) -> "RuleResult":
        """With the findings on these records set aside, and no others."""
        if not (record_ids or self.dismissed):
            return self
        found = sorted([*self.findings, *self.dismissed], key=reading_order)
        findings = [finding for finding in found if finding.id not in record_ids]
        dismissed = [finding for finding in found if finding.id in record_ids]
        fixable = sum(bool(finding.fixes) for finding in findings)
        return replace(self, findings=findings, fixable=fixable, dismissed=dismissed)

    def by_id(self) -> list[Finding]:
        return sorted(self.findings, key=_report_order)

    def to_json(self, limit: int | None) -> Json:
        violations = [
            {
                "entity_id": finding.id or None,
                "entity_name": finding.name or None,
                "entity_kind": (finding.kind or None) if finding.substrate != "edge" else None,
                "rule_id": self.id,
                "severity": self.severity,
                "message": finding.message,
                "fixable": self.can_fix(finding),
            }
            for finding in self.by_id()[:limit]
        ]
        shown = {"id": self.id, "severity": self.severity, "passed": not self.findings, "violations": violations}
        shown |= {"dismissed": len(self.dismissed)} if self.dismissed else {}
        return shown | ({"left_out": cut} if (cut := len(self.findings) - len(violations)) else {})

    def can_fix(self, finding: Finding) -> bool:
        return bool(finding.fixes) or self.fixable == len(self.findings)


@dataclass
class Report:
    rules: list[RuleResult]
    entities: int
    edges: int
    strict: bool = False
    #: Where the files are; `None` for a store.
    folder: Path | None = None

    def dismissing(self, record_ids: Mapping[str, Collection[str]]) -> "Report":
        """`record_ids` are by the id of a rule."""
        return replace(self, rules=[rule.dismissing(record_ids.get(rule.id, ())) for rule in self.rules])

    @property
    def undecided(self) -> int:
        """The findings that want a decision. Those of an `info` rule are only worth knowing."""
        return sum(len(rule.findings) for rule in self.rules if rule.severity != "info")

    def failed(self, severity: Severity) -> int:
        """Counts rules, not findings."""
        return sum(rule.severity == severity and bool(rule.findings) for rule in self.rules)

    @property
    def passed(self) -> bool:
        return not (self.failed("error") or (self.strict and self.failed("warning")))

    @property
    def summary(self) -> Json:
        counts = {"errors": self.failed("error"), "warnings": self.failed("warning"), "info": self.failed("info")}
        sizes = {"entities": self.entities, "edges": self.edges, "empty": not (self.entities or self.edges)}
        return counts | sizes | {"passed": self.passed}

    def to_json(self, limit: int | None = None) -> Json:
        return {"rules": [rule.to_json(limit) for rule in self.rules], "summary": self.summary}

    def verdict(self) -> str:
        errors = counted(self.failed("error"), "error")
        warnings = counted(self.failed("warning"), "warning")
        size = f"{counted(self.entities, 'entity')} and {counted(self.edges, 'edge')}"
        where = "the store" if self.folder is None else self.folder
        outcome = "Passed" if self.passed else "Failed"
        return f"{outcome}: {errors}, {warnings}, {self.failed('info')} info. Checked {size} in {where}."

    def to_text(self, *, verbose: bool = False, quiet: bool = False) -> str:
        lines = []
        for rule in [] if quiet else self.rules:
            dismissed = f" ({len(rule.dismissed):,} dismissed)" if rule.dismissed else ""
            if not rule.findings:
                lines.append(f"ok       {rule.id}{dismissed}")
                continue
            fixable = f", {rule.fixable:,} fixable" if rule.fixable else ""
            lines.append(
                f"{rule.severity:<8} {rule.id}: {counted(len(rule.findings), 'violation')}{fixable}{dismissed}"
            )
            shown = rule.by_id()[: None if verbose else _SHOWN_BRIEFLY]
            lines += (f"{'':<11}{_one_line(_located(each))}" for each in shown)
            if more := len(rule.findings) - len(shown):
                lines.append(f"{'':<11}… and {more:,} more; --verbose lists them all")
        return "\n".join([*lines, self.verdict()])

    def to_github(self, *, quiet: bool = False) -> str:
        """One workflow command a finding, which GitHub Actions shows at its line of the file."""
        lines = []
        for rule in [] if quiet else self.rules:
            for each in rule.by_id():
                place = {"file": self.folder and each.file and self.folder / each.file, "line": each.line}
                properties = ",".join(
                    f"{key}={str(value).translate(_GITHUB_PROPERTY)}"
                    for key, value in (place | {"title": rule.id}).items()
                    if value
                )
                lines.append(
                    f"::{_GITHUB_LEVELS[rule.severity]} {properties}::{_said(each).translate(_GITHUB_MESSAGE)}"
                )
        return "\n".join([*lines, _one_line(self.verdict())])


def _said(finding: Finding) -> str:
    return f"{finding.title}: {finding.message}" if finding.title else finding.message


def _located(finding: Finding) -> str:
    if not finding.file:
        return f"{finding.id[:8]} {_said(finding)}".lstrip()
    is_placed = finding.file in finding.message or not finding.line
    return _said(finding) if is_placed else f"{finding.file}:{finding.line}: {_said(finding)}"


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())
