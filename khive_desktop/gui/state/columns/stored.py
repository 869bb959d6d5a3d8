"""A column as the store has it. It goes by seq, so it lasts from one snapshot to the next and is only patched."""

from __future__ import annotations

from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from khive_desktop.gui.api.listing import Items
from khive_desktop.gui.state.columns.cells import Cells, spread
from khive_desktop.gui.state.columns.values import Values
from khive_desktop.model.graph import Coded, Edges, Indices, Mask, Nodes, Seqs
from khive_desktop.model.property_types import SAMPLE_SIZE, Property, PropertyType, described
from khive_desktop.model.readings import as_list


class Stored(NamedTuple):
    """One entry for each of the `Items`, in the order of `seq`."""

    seq: Seqs
    codes: Indices
    is_in_list: Mask
    values: Values

    @classmethod
    def of(cls, items: Items) -> Stored:
        return cls(items.seq, items.texts.codes, items.is_in_list, Values(list(items.texts.values)))._in_order()

    def patched(self, changed: Seqs, items: Items) -> Stored:
        """`items` are all that the `changed` records hold now."""
        is_kept = ~np.isin(self.seq, changed)
        if is_kept.all() and not len(items.seq):
            return self
        values, codes = self.values.with_those(items.texts.values)
        return Stored(
            np.append(self.seq[is_kept], items.seq),
            np.append(self.codes[is_kept], codes[items.texts.codes]),
            np.append(self.is_in_list[is_kept], items.is_in_list),
            values,
        )._in_order()

    def cells(self, table: Nodes | Edges, name: str, type_: PropertyType | None) -> Cells:
        """With no `type_`, it is inferred."""
        rows = table.locate(self.seq)
        is_live = rows >= 0
        live = self if is_live.all() else self._take(is_live)
        rows = rows[is_live]
        prop = described(name, live._first_values(), type_)
        if prop.type == "list" and not live.is_in_list.all():
            return live._split(len(table), rows, prop)
        return Cells(len(table), rows, live.codes, live.values, prop)

    def _take(self, entries: Any) -> Stored:
        return Stored(self.seq[entries], self.codes[entries], self.is_in_list[entries], self.values)

    def _in_order(self) -> Stored:
        return self if (np.diff(self.seq) >= 0).all() else self._take(np.argsort(self.seq, kind="stable"))

    def _first_values(self) -> list[Any]:
        starts = np.flatnonzero(np.diff(self.seq, prepend=-1))
        first = self._take(slice(starts[SAMPLE_SIZE] if len(starts) > SAMPLE_SIZE else None))
        entries = zip(first.seq.tolist(), first.is_in_list.tolist(), first.codes.tolist(), strict=True)
        values: list[Any] = []
        for (_, is_list), cell in groupby(entries, key=lambda entry: entry[:2]):
            texts = [self.values.texts[code] for _, _, code in cell]
            values.append(texts if is_list else texts[0])
        return values

    def _split(self, count: int, rows: Indices, prop: Property) -> Cells:
        """A text such as "a; b" gives its items. An item of a real list stays whole."""
        whole = [(text,) for text in self.values.texts]
        split = [tuple(as_list(text) or ()) for text in self.values.texts]
        lists = Coded(np.where(self.is_in_list, self.codes, self.codes + len(whole)), (*whole, *split))
        places, items = spread(lists)
        return Cells(count, rows[places], items.codes, Values(list(items.values)), prop)
