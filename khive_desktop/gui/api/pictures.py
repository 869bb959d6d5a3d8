"""The reads for a picture that is drawn without a window."""

from khive_desktop.gui.api.core import Core
from khive_desktop.model.graph import Graph
from khive_desktop.store import arrays
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES


async def graph_and_centre(core: Core, around: str | None) -> tuple[Graph, int | None]:
    """The whole graph, and the seq of the entity with this name or id."""

    def read(reader: Reader) -> tuple[Graph, int | None]:
        centre = None if around is None else reader.find_live(around, [ENTITIES], by_name=True).seq
        return arrays.read_graph(reader), centre

    return await core.read(read)
