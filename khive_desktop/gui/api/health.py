"""Validating the open store: its rules, their findings, and what can be done about those."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from khive_desktop.gui.api.core import Core, Job
from khive_desktop.packs.desktop.health import rules_file, running
from khive_desktop.packs.desktop.health.report import Finding, Report, RuleResult, reading_order
from khive_desktop.packs.desktop.health.sections import OPTIONAL_RULES, OptionalRule
from khive_desktop.store import health

__all__ = ["OPTIONAL_RULES", "Finding", "OptionalRule", "Report", "RuleResult", "reading_order"]


class Standards(NamedTuple):
    """What a report depends on besides the graph. `dismissed` has the ids of records, by the id of a rule."""

    rules: str
    dismissed: Mapping[str, set[str]]


class FixRequest(NamedTuple):
    """Without `ids`, for all that the rule finds. `choice` picks among the fixes of one finding."""

    rule_id: str
    ids: list[str] | None
    choice: int = 0


class FixChange(NamedTuple):
    """With a `refusal`, it cannot be made."""

    action: str
    summary: str
    refusal: str = ""


class FixPreview(NamedTuple):
    changes: list[FixChange]
    refused: list[FixChange]
    plan: str


async def standards(core: Core) -> Standards:
    return await core.read(lambda reader: Standards(health.saved_rules(reader), health.dismissed(reader)))


async def check(core: Core, rules: str) -> Report:
    return await running.check_store(core.registry, running.checker_for(core.registry, rules=rules))


async def saved_rules(core: Core) -> str:
    return await core.read(health.saved_rules)


async def save_rules(core: Core, rules: str) -> None:
    await core.do("desktop.set_rules", rules=rules)


def rules_in_file(path: Path) -> str:
    return rules_file.read_rules(path)


def appended(rules: str, more: str) -> str:
    return f"{rules.rstrip()}\n\n{more}".lstrip()


async def turn_on(core: Core, rule: OptionalRule) -> bool:
    """False if the user's own text has turned it off, since that is theirs to change."""
    rules = await saved_rules(core)
    section = getattr(rules_file.parse_rules(rules), rule.section)
    if section is None:
        await save_rules(core, appended(rules, rule.starter))
    return section is None or section.enabled


async def preview_fix(core: Core, request: FixRequest, job: Job) -> FixPreview:
    reply = await core.do(
        "desktop.fix", job, only=[request.rule_id], ids=request.ids, choice=request.choice, dry_run=True
    )
    changes = [FixChange(each["action"], each["summary"]) for each in reply["changes"]]
    refused = [FixChange(each["action"], each["summary"], each["reason"]) for each in reply["skipped"]]
    return FixPreview(changes, refused, reply["plan"])


async def fix(core: Core, request: FixRequest, plan: str, job: Job) -> None:
    """Raises `Conflict` if it would now differ from the preview that gave `plan`."""
    await core.do("desktop.fix", job, only=[request.rule_id], ids=request.ids, choice=request.choice, plan=plan)


async def dismiss(core: Core, rule: RuleResult, findings: Sequence[Finding], *, bring_back: bool = False) -> None:
    ids = [finding.id for finding in findings if finding.id]
    await core.do("desktop.dismiss_findings", rule=rule.id, ids=ids, bring_back=bring_back)
