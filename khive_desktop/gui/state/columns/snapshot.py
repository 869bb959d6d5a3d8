"""The columns of one snapshot. Each is made when first asked for, off the GUI thread."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np

from khive_desktop.gui.api import listing, properties
from khive_desktop.gui.api.core import Core
from khive_desktop.gui.state.background import Background
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.cells import Cells
from khive_desktop.gui.state.columns.stored import Stored
from khive_desktop.model.graph import Edges, Graph, Nodes, Seqs
from khive_desktop.model.property_types import PropertyType
from khive_desktop.model.records import Edge, GraphRecord
from khive_desktop.model.steps import MOST_PATCHED
from khive_desktop.model.substrate import Substrate

T = TypeVar("T")

NODES = (Substrate.ENTITY, Substrate.NOTE)
_MOST_KEPT = 48


@dataclass(frozen=True)
class Field:
    """What a column is. Its cells are what `derive` makes of a snapshot, or else are read from the store by `key`."""

    key: str
    title: str
    icon: str = "text-short"
    width: int = 140
    #: The sheets that can show it, and the heading under which it is offered. With none, it is not offered.
    sheets: tuple[Substrate, ...] = NODES
    heading: str = "Fields"
    derive: Callable[[Columns], Awaitable[Cells]] | None = None
    #: Of a stored column. A property has none, since its type is chosen or inferred.
    type: PropertyType | None = None
    #: The whole value, to copy and to edit.
    of_record: Callable[[Any], Any] | None = None
    is_editable: bool = False
    #: Too large, or too seldom sorted by, to be read whole just because it is shown.
    is_heavy: bool = False


#: Gives the columns that it can make for a graph.
Source = Callable[[Graph], Iterable[Field]]


class _Earlier(NamedTuple):
    """A column as it was, or is being, read for an earlier snapshot, and the records that have changed since."""

    stored: asyncio.Future[Stored]
    changed: Seqs


class Columns:
    """`ready` has those that are made. `sources` is shared by all snapshots; append to it to offer more columns."""

    def __init__(
        self, core: Core, background: Background, graph: Graph, sources: list[Source], types: Mapping[str, PropertyType]
    ) -> None:
        self.graph = graph
        self.sources = sources
        self.types = types
        self.ready: dict[str, Cells] = {}
        #: The line of the search whose results are the columns `SEARCH` and `PASSAGE`.
        self.sought = ""
        self._core = core
        self._background = background
        self._properties: list[properties.Listed] = []
        self._listing: asyncio.Future[list[properties.Listed]] | None = None
        self._making: dict[str, asyncio.Future[Cells]] = {}
        self._stored: dict[str, _Earlier] = {}

    def following(self, graph: Graph, changed: Sequence[int] | None, types: Mapping[str, PropertyType]) -> Columns:
        """Those of the next snapshot, which will read only the `changed` records again, or with `None` all."""
        later = Columns(self._core, self._background, graph, self.sources, types)
        later._properties = self._properties
        for key, earlier in list(self._stored.items())[-_MOST_KEPT:]:
            stored = earlier.stored
            has_failed = stored.done() and (stored.cancelled() or stored.exception())
            if not has_failed and changed is not None and len(earlier.changed) + len(changed) <= MOST_PATCHED:
                later._stored[key] = _Earlier(stored, np.union1d(earlier.changed, np.array(changed, np.int64)))
        return later

    def seek(self, line: str) -> None:
        if line != self.sought:
            self.sought = line
            for key in (keys.SEARCH, keys.PASSAGE):
                self.ready.pop(key, None)
                self._making.pop(key, None)

    @cached_property
    def fields(self) -> dict[str, Field]:
        """All but the properties."""
        return {field.key: field for source in self.sources for field in source(self.graph)}

    def field(self, key: str) -> Field:
        """A key that no source knows, as a saved view may have, gives an empty column."""
        if key in self.fields:
            return self.fields[key]
        if (name := keys.property_named(key)) is not None:
            return _property_field(key, name)
        count = len(self.table_of(key))
        title = keys.plain(key).partition(".")[2] or key
        nothing = on_a_thread(lambda _: Cells.of_texts(count, np.empty(0, np.int32), []))
        return Field(key, title, sheets=_sheets_of(key), derive=nothing)

    def offered(self, sheet: Substrate) -> list[Field]:
        """The properties come first, the commonest leading. They are those that `list_properties` last found."""
        holders = {Substrate.ENTITY: "entities", Substrate.NOTE: "notes", Substrate.EDGE: "edges"}[sheet]
        held = sorted(filter(attrgetter(holders), self._properties), key=attrgetter(holders), reverse=True)
        fields = [self.field(keys.property_key(each.property.name, sheet)) for each in held]
        return fields + [field for field in self.fields.values() if field.heading and sheet in field.sheets]

    def type_of(self, key: str) -> PropertyType | None:
        """Without reading the column, as far as `list_properties` has found."""
        name = keys.property_named(key)
        listed = (each.property.type for each in self._properties if each.property.name == name)
        return self.field(key).type or next(listed, None)

    async def list_properties(self) -> None:
        """It reads every record, once for this snapshot."""
        self._listing = self._listing or self._spawn(properties.all_properties(self._core))
        self._properties = await asyncio.shield(self._listing)

    def table_of(self, key: str) -> Nodes | Edges:
        return self.graph.edges if keys.is_of_edges(key) else self.graph.nodes

    async def cells(self, key: str) -> Cells:
        return (await self.load([key]))[0]

    async def load(self, wanted: Sequence[str]) -> list[Cells]:
        """Stored columns that are asked for together are read in one pass."""
        missing = [self.field(key) for key in dict.fromkeys(wanted) if key not in self._making]
        self._start_reading([field.key for field in missing if field.derive is None])
        for field in missing:
            self._making[field.key] = self._spawn(self._make(field))
        making = [self._making[key] for key in wanted]
        return [await asyncio.shield(each) for each in making]

    async def remake(self, outdated: Sequence[str]) -> bool:
        """For derived columns whose source has changed though the graph has not. Says whether any was in use."""
        vars(self).pop("fields", None)
        in_use = [key for key in outdated if key in self._making]
        await self.load(in_use)
        for key in in_use:
            del self._making[key]
        await self.load(in_use)
        return bool(in_use)

    async def _make(self, field: Field) -> Cells:
        if field.derive:
            cells = await field.derive(self)
        else:
            stored = await asyncio.shield(self._stored[field.key].stored)
            name = keys.property_named(field.key) or field.title
            type_ = field.type or self.types.get(name)
            cells = await asyncio.to_thread(stored.cells, self.table_of(field.key), name, type_)
        # Another search may have taken its place.
        if self._making.get(field.key) is asyncio.current_task():
            self.ready[field.key] = cells
        return cells

    def _start_reading(self, wanted: list[str]) -> None:
        passes: dict[tuple[bool, bytes | None], list[str]] = {}
        for key in wanted:
            since = self._stored[key].changed.tobytes() if key in self._stored else None
            passes.setdefault((keys.is_of_edges(key), since), []).append(key)
        for (of_edges, _), together in passes.items():
            earlier = [self._stored.pop(key, None) for key in together]
            only = earlier[0].changed.tolist() if earlier[0] else None
            reading = self._spawn(listing.read_items(self._core, list(map(keys.plain, together)), of_edges, only))
            for place, key in enumerate(together):
                stored = self._spawn(_brought_up_to_date(earlier[place], reading, place))
                self._stored[key] = _Earlier(stored, np.empty(0, np.int64))

    def _spawn(self, work: Awaitable[T]) -> asyncio.Future[T]:
        task = asyncio.ensure_future(work)
        self._background.spawn(task)
        return task


def on_a_thread(derive: Callable[[Graph], Cells]) -> Callable[[Columns], Awaitable[Cells]]:
    """For a column that needs only the graph."""
    return lambda columns: asyncio.to_thread(derive, columns.graph)


async def _brought_up_to_date(
    earlier: _Earlier | None, reading: asyncio.Future[list[listing.Items]], place: int
) -> Stored:
    items = (await asyncio.shield(reading))[place]
    if earlier is None:
        return await asyncio.to_thread(Stored.of, items)
    stored = await asyncio.shield(earlier.stored)
    return await asyncio.to_thread(stored.patched, earlier.changed, items)


def properties_of(record: GraphRecord) -> dict[str, Any]:
    return (record.metadata if isinstance(record, Edge) else record.properties) or {}


def _sheets_of(key: str) -> tuple[Substrate, ...]:
    return (Substrate.EDGE,) if keys.is_of_edges(key) else NODES


def _property_field(key: str, name: str) -> Field:
    return Field(
        key,
        name,
        icon="card-text-outline",
        sheets=_sheets_of(key),
        heading="Properties",
        of_record=lambda record: properties_of(record).get(name),
        is_editable=True,
    )
