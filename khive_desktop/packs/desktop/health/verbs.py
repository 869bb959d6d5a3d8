"""The verbs that validate a store or files, fix or dismiss what they find, and keep the store's rules."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import counted, shortened
from khive_desktop.model.steps import Origin
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.health import running
from khive_desktop.packs.desktop.health.files import graph_folder
from khive_desktop.packs.desktop.health.fixing import Fixing
from khive_desktop.packs.desktop.health.pipeline import Checker
from khive_desktop.packs.desktop.health.report import Report
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Count, DiskPath, FullId, Params
from khive_desktop.store import health
from khive_desktop.store.reader import GRAPH_TABLES
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import read_vocabulary


class RuleParams(Params):
    rules: str | None = None
    """The text of a rules.toml, to use in place of the store's or the folder's own."""
    no_rules: bool = False
    """Runs only the structural rules."""
    only: list[str] = Field(default_factory=list)
    """The ids of the rules to run; by default, all that are on."""


class ValidateParams(RuleParams):
    strict: bool = False
    """A warning fails the run too."""
    format: Literal["json", "text", "github"] = "json"
    """With `text` or `github`, the result is `{summary, text}`."""
    verbose: bool = False
    """The text lists every violation, and not two of each rule."""
    quiet: bool = False
    """The text is only its last line."""
    limit: Count | None = None
    """The most violations that the JSON lists for one rule; `left_out` counts the rest."""


class ValidateFilesParams(ValidateParams):
    path: DiskPath
    """A repository with `.khive/kg`, or the folder that holds entities.ndjson and edges.ndjson."""
    fix: bool = False
    """Sorts the files after the report is made. `fix` in the result names those sorted, and those refused."""


class FixParams(RuleParams):
    ids: list[FullId] | None = None
    """Only the findings on these records."""
    choice: Count = 0
    """Which of a finding's fixes to make, where it has several. The first is the likeliest."""
    dry_run: bool = False
    """Lists the changes, and writes nothing."""
    plan: str | None = None
    """From a dry run. The call is refused if it would now do anything else."""


class DismissParams(Params):
    rule: str
    """The id of a rule that is on."""
    ids: list[FullId] = Field(min_length=1)
    """The records on which its findings are dismissed."""
    bring_back: bool = False
    """Has them reported again."""


class SetRulesParams(Params):
    rules: str
    """The text of a rules.toml."""


def _checker(call: Call, params: RuleParams, **options: Any) -> Checker:
    only = tuple(params.only)
    return running.checker_for(call.registry, rules=params.rules, no_rules=params.no_rules, only=only, **options)


def _scope(call: Call) -> tuple[str, ...] | None:
    """The owner sees every namespace, as the window does, unless they name one."""
    token = call.token
    return None if token.origin == Origin.OWNER and not token.explicit_namespace else token.visible_namespaces


def _formatted(report: Report, params: ValidateParams) -> Json:
    if params.format == "json":
        return report.to_json(params.limit)
    if params.format == "github":
        return {"summary": report.summary, "text": report.to_github(quiet=params.quiet)}
    return {"summary": report.summary, "text": report.to_text(verbose=params.verbose, quiet=params.quiet)}


@verb("desktop.validate", "Assertive")
async def validate(call: Call, params: ValidateParams) -> Json:
    """Checks the store's graph against the structural rules, the user's own and those of the packs."""
    checker = _checker(
        call, params, strict=params.strict, namespaces=_scope(call), names_deleted=not call.token.is_untrusted
    )
    return await asyncio.to_thread(_formatted, await running.check_store(call.registry, checker), params)


def _check_files(checker: Checker, path: Path, *, fix: bool) -> tuple[Report, Json]:
    report, files = checker.check_files(graph_folder(path))
    outcome: Json = {"sorted": [], "refused": []}
    for file in (files["entity"], files["edge"]) if fix else ():
        try:
            outcome["sorted"] += [file.path.name] * file.sort()
        except InvalidInput as error:
            outcome["refused"].append(error.reason)
    return report, {"fix": outcome} if fix else {}


@verb("desktop.validate_files", "Directive")
async def validate_files(call: Call, params: ValidateFilesParams) -> Json:
    """Checks a graph's NDJSON files, without importing them."""
    work = partial(_check_files, _checker(call, params, strict=params.strict), Path(params.path), fix=params.fix)
    report, fixed = await running.away_from_the_loop(call.registry, work)
    return await asyncio.to_thread(_formatted, report, params) | fixed


@verb("desktop.fix", "Declaration")
async def fix(call: Call, params: FixParams) -> Json:
    """Makes the fixes that the rules offer for the store's findings, as one undoable step."""
    ids = None if params.ids is None else frozenset(params.ids)
    checker = _checker(call, params, namespaces=_scope(call))
    fixing = Fixing(checker, ids, params.choice, params.dry_run, params.plan)
    return await call.write(fixing, in_child=await running.needs_a_process(call.registry))


@verb("desktop.dismiss_findings", "Declaration")
async def dismiss_findings(call: Call, params: DismissParams) -> Json:
    """Sets aside what one rule finds on some records, as one undoable step. It then fails no run, and is not fixed."""
    checker = running.checker_for(call.registry)

    def run(tx: Transaction) -> Json:
        titles = checker.rules_on(tx)
        if params.rule not in titles:
            listed = ", ".join(titles)
            raise InvalidInput(f"no rule {shortened(params.rule)!r} is on; these are: {listed}", field="rule")
        ids = {tx.find(record_id, GRAPH_TABLES).id for record_id in params.ids}
        change = health.bring_back if params.bring_back else health.dismiss
        count = change(tx, params.rule, ids)
        action = "Bring back" if params.bring_back else "Dismiss"
        tx.name = f"{action} {counted(count, 'finding')}: {shortened(titles[params.rule])}"
        return {"changed": count}

    return await call.write(run)


@verb("desktop.rules", "Assertive")
async def rules(call: Call, params: Params) -> Json:
    """Returns the validation rules that are kept in the store, as the text of a rules.toml."""
    return {"rules": await call.read(health.saved_rules)}


@verb("desktop.set_rules", "Declaration")
async def set_rules(call: Call, params: SetRulesParams) -> Json:
    """Replaces the store's validation rules, and returns those that it had. They are a setting, outside undo."""
    running.checker_for(call.registry).load(params.rules, await call.read(read_vocabulary))
    return {"previous": await call.write(lambda tx: health.replace_rules(tx, params.rules))}


HANDLERS = (validate, validate_files, fix, dismiss_findings, rules, set_rules)
