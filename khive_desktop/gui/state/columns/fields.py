"""The columns that every record has."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter

import numpy as np

from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.cells import Cells
from khive_desktop.gui.state.columns.relations import names_across
from khive_desktop.gui.state.columns.snapshot import NODES, Columns, Field, on_a_thread
from khive_desktop.model.graph import Coded, Graph
from khive_desktop.model.property_types import Property
from khive_desktop.model.records import GraphRecord, labels_of, relation_words
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.time import in_local_time, micros_to_datetime
from khive_desktop.model.weights import weight_of

_EDGES = (Substrate.EDGE,)


def plain_fields(_graph: Graph) -> Iterator[Field]:
    name = attrgetter("name")
    yield Field(keys.NAME, "Name", width=300, type="text", of_record=name, is_editable=True, is_heavy=True)
    yield Field(keys.KIND, "Kind", "shape-outline", 100, derive=on_a_thread(_kinds))
    yield Field(keys.TAGS, "Tags", "tag-outline", 130, derive=on_a_thread(_tags), is_editable=True)
    yield Field("edges", "Edges", "pound", 76, derive=on_a_thread(_degrees))
    yield _long_text("description", "Description", Substrate.ENTITY)
    yield _long_text("content", "Text", Substrate.NOTE)
    yield Field("folder", "Subfolder", "folder-outline", derive=on_a_thread(lambda graph: _worded(graph.folder, str)))
    yield Field("edge.from", "From", width=220, sheets=_EDGES, derive=partial(_ends, "source"))
    yield Field(keys.RELATION, "Relation", "arrow-right-thin", 120, _EDGES, derive=on_a_thread(_relations))
    yield Field("edge.to", "To", width=220, sheets=_EDGES, derive=partial(_ends, "target"))
    yield Field("edge.label", "Label", width=130, sheets=_EDGES, type="list", of_record=labels_of)
    yield Field("edge.weight", "Weight", "pound", 84, _EDGES, type="number", of_record=weight_of, is_editable=True)
    for prefix, sheets in (("", NODES), ("edge.", _EDGES)):
        for event in ("updated", "created"):
            yield Field(
                prefix + event,
                event.capitalize(),
                "calendar-blank-outline",
                sheets=sheets,
                type="date",
                of_record=partial(_time_of, f"{event}_at"),
                is_heavy=True,
            )


def _long_text(key: str, title: str, sheet: Substrate) -> Field:
    whole = attrgetter(key)
    return Field(key, title, width=220, sheets=(sheet,), type="text", of_record=whole, is_editable=True, is_heavy=True)


def _time_of(attribute: str, record: GraphRecord) -> str:
    return in_local_time(micros_to_datetime(getattr(record, attribute))).strftime("%Y-%m-%d %H:%M")


def _worded(column: Coded[str], words: Callable[[str], str]) -> Cells:
    return Cells.of_lists(Coded(column.codes, tuple((words(value),) if value else () for value in column.values)))


def _kinds(graph: Graph) -> Cells:
    return _worded(graph.nodes.word, str)


def _relations(graph: Graph) -> Cells:
    return _worded(graph.edges.word, relation_words)


def _tags(graph: Graph) -> Cells:
    return Cells.of_lists(graph.nodes.tags, Property("Tags", "list"))


def _degrees(graph: Graph) -> Cells:
    """As the inspector counts: the notes on a node are not among its edges."""
    relation = graph.edges.relation
    targets = graph.target[np.array([name != "annotates" for name in relation.values], bool)[relation.codes]]
    ends = np.concatenate([graph.source, graph.tie_note, targets])
    return Cells.of_numbers(np.bincount(ends, minlength=len(graph.nodes)))


async def _ends(end: str, columns: Columns) -> Cells:
    count = len(columns.graph.edges)
    names = await columns.cells(keys.NAME)
    return await asyncio.to_thread(names_across, count, np.arange(count), getattr(columns.graph, end), names)
