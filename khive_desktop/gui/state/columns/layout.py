"""How a view's table is set out: for each sheet its columns, their widths, the order of rows, and their groups."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from khive_desktop.model.substrate import Substrate


class Sort(NamedTuple):
    key: str
    descending: bool = False


@dataclass(frozen=True)
class Layout:
    """With no `columns`, they are chosen to suit what is listed. The first of `sorts` counts most."""

    columns: tuple[str, ...] = ()
    widths: Mapping[str, int] = field(default_factory=dict)
    sorts: tuple[Sort, ...] = ()
    group: str = ""

    def to_json(self) -> dict[str, Any]:
        sorts = [sort._asdict() for sort in self.sorts]
        return {"columns": list(self.columns), "widths": dict(self.widths), "sorts": sorts, "group": self.group}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Layout:
        sorts = tuple(Sort(**sort) for sort in saved.get("sorts", ()))
        return cls(tuple(saved.get("columns", ())), saved.get("widths", {}), sorts, saved.get("group", ""))


@dataclass(frozen=True)
class Table:
    """`is_home` says that the view was saved from the table, and so opens there."""

    sheet: Substrate = Substrate.ENTITY
    layouts: Mapping[Substrate, Layout] = field(default_factory=dict)
    is_home: bool = False

    @property
    def layout(self) -> Layout:
        return self.layouts.get(self.sheet, Layout())

    def laid_out(self, **changes: Any) -> Table:
        """With these fields of the shown sheet's layout changed."""
        return replace(self, layouts={**self.layouts, self.sheet: replace(self.layout, **changes)})

    def to_json(self) -> dict[str, Any]:
        layouts = {sheet.label: layout.to_json() for sheet, layout in self.layouts.items()}
        return {"sheet": self.sheet.label, "layouts": layouts, "is_home": self.is_home}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Table:
        layouts = {Substrate[sheet.upper()]: Layout.from_json(each) for sheet, each in saved.get("layouts", {}).items()}
        return cls(Substrate[saved.get("sheet", "entity").upper()], layouts, saved.get("is_home", False))
