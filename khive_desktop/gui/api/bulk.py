"""Changing many records at once."""

from collections.abc import Iterable
from typing import Any, NotRequired, TypedDict

from khive_desktop.gui.api.core import Core, Job
from khive_desktop.model.values import Json


class Sample(TypedDict):
    """The cells of one record that differ, by column."""

    id: str
    name: str
    before: dict[str, Any]
    after: dict[str, Any]


class Refusal(TypedDict):
    id: str
    name: str
    reason: str


class Report(TypedDict):
    """Only the first changes and refusals are listed."""

    changed: int
    unchanged: int
    refused: int
    samples: list[Sample]
    refusals: list[Refusal]
    #: Entities that a column's values became, and edges.
    created: NotRequired[int]
    reused: NotRequired[int]
    linked: NotRequired[int]
    edges_converted: NotRequired[int]


class CountedValue(TypedDict):
    value: str
    count: int


class Cluster(TypedDict):
    to: str
    values: list[CountedValue]
    reason: str
    sure: bool


class Clusters(TypedDict):
    """Of the `total`, only the first are listed."""

    distinct: int
    total: int
    clusters: list[Cluster]


async def set_cells(core: Core, cells: Iterable[tuple[str, str, Any]], job: Job | None = None) -> Report:
    """Each is a record's id, a `Column.reference` and a value, or `None` to clear the cell."""
    listed = [{"id": id_, "column": column, "value": value} for id_, column, value in cells]
    report: Report = await core.do("desktop.set_cells", job, cells=listed)
    return report


async def fill_columns(core: Core, ids: list[str], columns: dict[str, list[Any]], job: Job) -> Report:
    report: Report = await core.do("desktop.fill_columns", job, ids=ids, columns=columns)
    return report


async def preview(core: Core, verb: str, ids: list[str], arguments: Json, job: Job) -> Report:
    report: Report = await core.do(verb, job, ids=ids, dry_run=True, **arguments)
    return report


async def change(core: Core, verb: str, ids: list[str], arguments: Json, job: Job) -> Report:
    report: Report = await core.do(verb, job, ids=ids, **arguments)
    return report


async def clusters(core: Core, ids: list[str], column: str, job: Job) -> Clusters:
    found: Clusters = await core.do("desktop.cluster_values", job, ids=ids, column=column)
    return found
