"""The `duplicates` command."""

from typing import Annotated

import typer

from khive_desktop.cli.session import AsJson, ConfigFile, Db, Namespace, ReadOnly, dispatch, show, unlocked
from khive_desktop.model.records import counted, shortened
from khive_desktop.model.values import Json

_NAME_CHARACTERS = 100


def _group_text(group: Json) -> str:
    sureness = (
        "versions" if "score" not in group else "certain" if group["certain"] else f"{min(group['score'], 0.99):.0%}"
    )
    heading = f"{sureness}: {', '.join(group['reasons'])}"
    members = (f"  {m['id'][:8]}  {shortened(m['name'], _NAME_CHARACTERS)} ({m['kind']})" for m in group["members"])
    return "\n".join([heading, *members])


def duplicates(
    db: Db = None,
    limit: Annotated[int | None, typer.Option(min=1, help="The most groups to list.")] = None,
    namespace: Namespace = None,
    config: ConfigFile = None,
    read_only: ReadOnly = False,
    as_json: AsJson = False,
) -> None:
    """List the groups of entities that seem to be one thing, best first."""
    with unlocked(db, as_json, config, read_only=read_only) as registry:
        result = dispatch(registry, "desktop.duplicates", limit=limit, namespace=namespace)
    groups = result["groups"]
    total = f"{counted(len(groups), 'group')}, {sum(group['certain'] for group in groups):,} of them certain."
    paragraphs = [*map(_group_text, groups), total] if groups else ["No duplicates were found."]
    if versions := result["versions"]:
        paragraphs += [*map(_group_text, versions), f"{counted(len(versions), 'work')} in several versions."]
    show(as_json, result, "\n\n".join(paragraphs))
