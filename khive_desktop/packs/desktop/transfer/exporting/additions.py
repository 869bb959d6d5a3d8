"""What an export can carry that the store does not hold: measures, the looks of a map, and a projection's ties."""

import math
import re
from dataclasses import replace
from typing import Any, NamedTuple

from khive_desktop.formats.archive import Archive, ArchivedEdge
from khive_desktop.formats.registry import TITLES, WRITERS
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.measures import LOOKS, MEASURES
from khive_desktop.model.relations import PLAIN_LINK

_COLOUR = re.compile("#[0-9a-fA-F]{6}")


class Additions(NamedTuple):
    """Each is a table, by column."""

    columns: dict[str, list[Any]] | None = None
    ties: dict[str, list[Any]] | None = None

    def check_format(self, name: str) -> None:
        if (self.columns or self.ties) and not WRITERS[name].takes_additions:
            able = ", ".join(each for each, writer in WRITERS.items() if writer.takes_additions)
            raise InvalidInput(f"{TITLES[name]} cannot carry measures or positions; {able} can", field="format")

    def added_to(self, archive: Archive) -> Archive:
        if self.columns:
            _check(self.columns, "columns", ("id",), (*MEASURES, *LOOKS))
            ids = self.columns["id"]
            added = {
                name: dict(zip(ids, cells, strict=True))
                for name, cells in self.columns.items()
                if name != "id" and any(cell is not None for cell in cells)
            }
            archive = replace(archive, added=added)
        if self.ties:
            _check(self.ties, "ties", ("source", "target", "weight"), ())
            inside = {entity.id for entity in archive.entities}
            ties = zip(self.ties["source"], self.ties["target"], self.ties["weight"], strict=True)
            edges = [
                ArchivedEdge(f"tie-{number}", source, target, PLAIN_LINK, weight)
                for number, (source, target, weight) in enumerate(ties, 1)
                if source in inside and target in inside
            ]
            archive = replace(archive, edges=edges, is_directed=False)
        return archive


def _check(table: dict[str, list[Any]], field: str, needed: tuple[str, ...], optional: tuple[str, ...]) -> None:
    if not {*needed} <= table.keys() <= {*needed, *optional}:
        may_have = f", and may have {', '.join(optional)}" if optional else ""
        raise InvalidInput(f"{field} must have {', '.join(needed)}{may_have}", field=field)
    for name, cells in table.items():
        if len(cells) != len(table[needed[0]]):
            raise InvalidInput(f"{name} and {needed[0]} differ in length", field=field)
        for cell in cells:
            if not (_fits(name, cell) or (cell is None and name in optional)):
                raise InvalidInput(f"{name} cannot hold {str(cell)[:40]!r}", field=field)


def _fits(name: str, cell: Any) -> bool:
    if name in ("id", "source", "target"):
        return isinstance(cell, str)
    if isinstance(cell, str):
        return name == "community" or (name == "colour" and _COLOUR.fullmatch(cell) is not None)
    return name != "colour" and (type(cell) is int or (type(cell) is float and math.isfinite(cell)))
