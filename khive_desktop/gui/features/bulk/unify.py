"""The dialog that clusters a column's near-equal values, and gives each cluster one spelling."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget

from khive_desktop.gui.api import bulk as api
from khive_desktop.gui.features.bulk.cluster_tree import ClusterTree
from khive_desktop.gui.features.bulk.dialog import BulkDialog, Unfinished
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, Notice, button, column, holder, label, row
from khive_desktop.model.records import counted
from khive_desktop.model.values import Json


class UnifyDialog(BulkDialog):
    reopened_by, verb = "bulk.unify", "desktop.unify_values"
    title, action = "Unify spellings", "Unify"
    is_form_tall = True
    # A click on a cell selects its row, which has nothing to be compared with.
    least_rows = 2

    def build(self) -> None:
        self.column = self.column_box()
        self.tree = ClusterTree()
        self._none = Notice()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.tree)
        self._pages.addWidget(self._none)
        self._found = label(role="muted")
        self.add_line(self.field("Column", self.column, "column"))
        buttons = (
            button("Use this spelling", self._use_spelling, "link"),
            button("Type a spelling", self._type_spelling, "link"),
            STRETCH,
            button("Tick all", partial(self.tree.tick_all, True), "link"),
            button("Untick all", partial(self.tree.tick_all, False), "link"),
        )
        self.add_widget(holder(column(self._found, self._pages, row(*buttons), gap=GAP_S)), stretch=1)
        self._use = buttons[0]
        self.tree.currentItemChanged.connect(lambda item: self._use.setEnabled(bool(item and item.parent())))
        self.tree.altered.connect(self.refresh)
        self.column.currentTextChanged.connect(self.start_over)
        self.tree.setFocus()
        self.start_over()

    def _use_spelling(self) -> None:
        self.tree.respell()

    def _type_spelling(self) -> None:
        if item := self.tree.currentItem():
            self.tree.setCurrentItem(item.parent() or item)
            self.tree.respell()

    def start_over(self) -> None:
        self.tree.clear()
        self._found.clear()
        self._use.setEnabled(False)
        self.background.latest("clusters", self._find_clusters())

    async def _find_clusters(self) -> None:
        self.background.cancel("preview")
        self.preview.empty()
        ids = await self.ids()
        found = await self.work("Comparing", partial(api.clusters, self._session, ids, self.column.reference))
        self.rest("")
        shown = found["clusters"]
        self.tree.show_clusters(shown)
        advice = "Only the selection was compared." if self.rows.is_selection else "Choose another column."
        self._none.say("No values are nearly equal", advice)
        self._pages.setCurrentWidget(self.tree if shown else self._none)
        first = f" The first {len(shown):,} are shown." if len(shown) < found["total"] else ""
        doubts = " Those in doubt are not ticked." if not all(each["sure"] for each in shown) else ""
        counts = f"{counted(found['total'], 'cluster')} among {counted(found['distinct'], 'value')}."
        self._found.setText(counts + first + doubts)
        self.background.latest("preview", self.look_ahead())

    def refresh(self) -> None:
        if not self.background.is_running("clusters"):
            super().refresh()

    def arguments(self) -> Json:
        if not (chosen := self.tree.chosen()):
            raise Unfinished("tick the values to unify", field="clusters")
        return {"column": self.column.reference, "clusters": chosen}
