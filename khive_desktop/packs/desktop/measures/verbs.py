"""The verb `desktop.measures`. Numpy is loaded only when it runs."""

import asyncio
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from khive_desktop.analysis.worker import run_in_worker
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.measures import MEASURES, USUAL_MEASURES, is_sampled
from khive_desktop.model.values import Json
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import DiskPath, Params
from khive_desktop.store.file import check_export_target

if TYPE_CHECKING:
    MeasureName = str
else:
    MeasureName = Literal[tuple(MEASURES)]


class MeasuresParams(Params):
    path: DiskPath | None = None
    """The CSV file to write, unencrypted. Without it, the result has the `columns`."""
    measures: Annotated[list[MeasureName], Field(min_length=1)] | None = None
    """By default, all but in-degree and out-degree."""
    directed: bool = False
    """Follows edges only from source to target."""
    weighted: bool = False
    """Takes an edge's weight as the strength of a tie."""


@verb("desktop.measures", "Directive")
async def measures(call: Call, params: MeasuresParams) -> Json:
    """Measures each entity of one namespace, as networkx does, and changes nothing. `sampled` names the estimates."""
    from khive_desktop.analysis.measures import measure
    from khive_desktop.packs.desktop.measures.table import columns_of, read_entities, write_columns

    def report(frame: tuple[str, float]) -> None:
        if call.progress:
            call.progress(*frame)

    path = None if params.path is None else _checked(Path(params.path))
    names = list(dict.fromkeys(params.measures or USUAL_MEASURES))
    read = partial(read_entities, namespace=call.token.namespace, directed=params.directed, weighted=params.weighted)
    entities, network = await call.read(read)
    found = await run_in_worker(measure, network, names, on_frame=report)
    columns = entities | await asyncio.to_thread(columns_of, found, names, weighted=params.weighted)
    result: Json = {"entities": len(network), "sampled": [name for name in names if is_sampled(name, len(network))]}
    if path is None:
        return result | {"columns": columns}
    await asyncio.to_thread(write_columns, path, columns)
    return result | {"path": str(path), "encrypted": False}


def _checked(path: Path) -> Path:
    """Before the work, which may take minutes."""
    if path.suffix.lower() != ".csv":
        raise InvalidInput(f"measures are written as CSV, so the name must end in .csv: {path.name}", field="path")
    check_export_target(path)
    return path
