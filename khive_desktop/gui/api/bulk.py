"""Changing many records at once."""

from collections.abc import Iterable
from typing import Any, TypedDict

from khive_desktop.gui.api.core import Core, Job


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


async def set_cells(core: Core, cells: Iterable[tuple[str, str, Any]], job: Job | None = None) -> Report:
    """Each is a record's id, a `Column.reference` and a value, or `None` to clear the cell."""
    listed = [{"id": id_, "column": column, "value": value} for id_, column, value in cells]
    report: Report = await core.do("desktop.set_cells", job, cells=listed)
    return report
