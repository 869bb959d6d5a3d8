"""What the user does to the table's columns, order and groups. Each is a change of the open view. It knows no Qt."""

from collections.abc import Callable, Iterable
from typing import Any

from khive_desktop.gui.features.library.table.sheets import Sheet
from khive_desktop.gui.state.columns.layout import Layout, Sort
from khive_desktop.gui.state.view_model import GraphView


class Arranger:
    """`shown` gives the sheet that is in sight, whose columns stand until the user has chosen others."""

    def __init__(self, view: GraphView, shown: Callable[[], Sheet]) -> None:
        self._view = view
        self._shown = shown

    @property
    def layout(self) -> Layout:
        return self._view.table.layout

    @property
    def columns(self) -> tuple[str, ...]:
        return self.layout.columns or self._shown().keys

    def sort(self, key: str, *, descending: bool, adding: bool = False) -> None:
        """With `adding`, it decides only between rows that the other sorts leave equal."""
        by_key = {sort.key: sort for sort in self.layout.sorts if adding} | {key: Sort(key, descending)}
        self._change(sorts=tuple(by_key.values()))

    def sort_or_reverse(self, key: str, *, adding: bool) -> None:
        sorts = self.layout.sorts or self._shown().sorts
        self.sort(key, descending=Sort(key) in (sorts if adding else sorts[:1]), adding=adding)

    def unsort(self, key: str) -> None:
        self._change(sorts=tuple(sort for sort in self.layout.sorts if sort.key != key))

    def group(self, key: str) -> None:
        """By none, if `key` is empty."""
        self._change(group=key)

    def show(self, key: str) -> None:
        self._set_columns([*self.columns, key])

    def hide(self, key: str) -> None:
        """The last column stays. No order outlasts its heading, where it could not be seen."""
        if rest := [each for each in self.columns if each != key]:
            self._set_columns(rest)
            self.unsort(key)

    def move(self, key: str, place: int) -> None:
        others = [each for each in self.columns if each != key]
        others.insert(max(place, 0), key)
        self._set_columns(others)

    def widen(self, key: str, width: int) -> None:
        self._change(widths={**self.layout.widths, key: width})

    def reset(self) -> None:
        self._change(columns=(), widths={})

    def _set_columns(self, wanted: Iterable[str]) -> None:
        self._change(columns=tuple(dict.fromkeys(wanted)))

    def _change(self, **changes: Any) -> None:
        self._view.set_table(self._view.table.laid_out(**changes))
