"""The `suggest` command."""

import asyncio
from typing import Annotated

import typer

from khive_desktop.cli.session import AsJson, ConfigFile, Db, Namespace, ReadOnly, dispatch, show, unlocked
from khive_desktop.model.records import counted, shortened
from khive_desktop.model.values import Json


def _suggestion_text(suggestion: Json) -> str:
    source, target = (f"{shortened(suggestion[f'{end}_name'])} ({suggestion[end][:8]})" for end in ("source", "target"))
    return f"{suggestion['score']:4.0%}  {source} {suggestion['relation']} {target}\n      {suggestion['reason']}"


def suggest(
    db: Db = None,
    per_record: Annotated[int, typer.Option(min=1, max=1000, help="The most suggestions for each record.")] = 5,
    namespace: Namespace = None,
    config: ConfigFile = None,
    read_only: ReadOnly = False,
    as_json: AsJson = False,
) -> None:
    """List the links and citations that seem to be missing, best first. None is made."""
    with unlocked(db, as_json, config, read_only=read_only) as registry:
        asyncio.run(registry.pdf_index.catch_up())
        result = dispatch(registry, "desktop.suggest_links", limit=per_record, namespace=namespace)
    found = result["suggestions"]
    lines = [*map(_suggestion_text, found), f"{counted(len(found), 'suggestion')}."]
    show(as_json, result, "\n".join(lines) if found else "No links are suggested.")
