"""The reads for a picture that is drawn without a window, and the saving of one that is drawn in it."""

import asyncio
from pathlib import Path

from khive_desktop.formats.saving import save_files
from khive_desktop.gui.api.core import Core
from khive_desktop.model.graph import Graph
from khive_desktop.packs.desktop.transfer.exporting.targets import check_not_watched
from khive_desktop.store import arrays
from khive_desktop.store.file import check_export_target
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES


async def graph_and_centre(core: Core, around: str | None) -> tuple[Graph, int | None]:
    """The whole graph, and the seq of the entity with this name or id."""

    def read(reader: Reader) -> tuple[Graph, int | None]:
        centre = None if around is None else reader.find_live(around, [ENTITIES], by_name=True).seq
        return arrays.read_graph(reader), centre

    return await core.read(read)


async def save_export(core: Core, path: Path, content: bytes) -> None:
    """Whole or not at all, and neither over a store nor into a watched folder."""

    def check(reader: Reader) -> None:
        check_export_target(path)
        check_not_watched(reader, path)

    await core.read(check)
    await asyncio.to_thread(save_files, {path: [content]})
