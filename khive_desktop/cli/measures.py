"""The `measures` command."""

from pathlib import Path
from typing import Annotated

import typer

from khive_desktop.cli.session import AsJson, ConfigFile, Db, Namespace, ReadOnly, dispatch, show, unlocked
from khive_desktop.model.measures import MEASURES, SAMPLING
from khive_desktop.model.records import counted


def measures(
    out: Annotated[Path, typer.Argument(help="The .csv file to write. It is not encrypted.")],
    db: Db = None,
    measure: Annotated[list[str] | None, typer.Option(help=f"Only these. Repeatable: {', '.join(MEASURES)}.")] = None,
    directed: Annotated[bool, typer.Option("--directed", help="Follow edges only from source to target.")] = False,
    weighted: Annotated[bool, typer.Option("--weighted", help="Take weights as the strength of ties.")] = False,
    namespace: Namespace = None,
    config: ConfigFile = None,
    read_only: ReadOnly = False,
    as_json: AsJson = False,
) -> None:
    """Write each entity's centrality, clustering, component and community as a table."""
    method = {"measures": measure or None, "directed": directed, "weighted": weighted}
    with unlocked(db, as_json, config, read_only=read_only) as registry:
        result = dispatch(registry, "desktop.measures", path=str(out), namespace=namespace, **method)
    written = f"Measured {counted(result['entities'], 'entity')} into {out}, unencrypted."
    show(as_json, result, f"{written}\n{SAMPLING}" if result["sampled"] else written)
