"""The `collect` command."""

import asyncio
from typing import Annotated

import typer

from khive_desktop.cli.session import AsJson, ConfigFile, Db, show, unlocked


def collect(
    db: Db = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would go, and remove nothing.")] = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Remove stored files that no attachment and no step of the history refers to."""
    with unlocked(db, as_json, config) as registry:
        collected = asyncio.run(registry.runtime.attachments().collect(dry_run=dry_run))
    show(as_json, collected._asdict() | {"dry_run": dry_run}, collected.summary(dry_run=dry_run))
