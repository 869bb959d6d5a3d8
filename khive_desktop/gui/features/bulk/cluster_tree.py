"""The clusters of a column's values. Each has its spelling, which can be picked or typed, above its values."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTreeWidget, QTreeWidgetItem

from khive_desktop.gui.api.bulk import Cluster
from khive_desktop.gui.features.bulk.preview import with_spaces_shown
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.widgets import as_tooltip, bind_key
from khive_desktop.model.values import Json

_VALUE = Qt.ItemDataRole.UserRole
_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
_REASONS = {
    "spelling": "Case, accents or marks",
    "abbreviation": "Abbreviation",
    "acronym": "Acronym",
    "word order": "Order of words",
    "typo": "Slip of typing",
    "longer form": "Longer form",
}


def _values(cluster: QTreeWidgetItem) -> list[QTreeWidgetItem]:
    return [value for place in range(cluster.childCount()) if (value := cluster.child(place))]


class ClusterTree(QTreeWidget):
    #: The user has ticked, unticked or respelt something.
    altered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Clusters")
        self.setProperty("role", "boxed")
        self.setHeaderLabels(["Spelling to keep, and the values that become it", "Rows", "Alike by"])
        self.setUniformRowHeights(True)
        self.setItemsExpandable(False)
        self.setRootIsDecorated(False)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(1, 64)
        self.setColumnWidth(2, 180)
        self.itemChanged.connect(self.altered)
        self.itemDoubleClicked.connect(self.respell)
        bind_key(self, "F2", self.respell, "Keep this value's spelling, or type the cluster's")

    def show_clusters(self, clusters: list[Cluster]) -> None:
        self.clear()
        self.addTopLevelItems([self._item(cluster) for cluster in clusters])
        self.expandAll()
        if first := self.topLevelItem(0):
            self.setCurrentItem(first)

    def _item(self, cluster: Cluster) -> QTreeWidgetItem:
        total = sum(each["count"] for each in cluster["values"])
        reason = _REASONS[cluster["reason"]] + ("" if cluster["sure"] else "?")
        item = QTreeWidgetItem([cluster["to"], f"{total:,}", reason])
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsAutoTristate | Qt.ItemFlag.ItemIsEditable)
        bold = self.font()
        bold.setBold(True)
        item.setFont(0, bold)
        item.setForeground(2, QColor(theme.current().muted if cluster["sure"] else theme.current().caution))
        for each in cluster["values"]:
            value = QTreeWidgetItem(item, [with_spaces_shown(each["value"][:500]), f"{each['count']:,}"])
            value.setData(0, _VALUE, each["value"])
            value.setToolTip(0, as_tooltip(each["value"]))
            value.setCheckState(0, _TICKED if cluster["sure"] else _UNTICKED)
        return item

    def _clusters(self) -> list[QTreeWidgetItem]:
        return _values(self.invisibleRootItem())

    def respell(self) -> None:
        """A value's spelling becomes its cluster's. On the cluster itself, one is typed."""
        if (item := self.currentItem()) is None:
            return
        if cluster := item.parent():
            cluster.setText(0, item.data(0, _VALUE))
            if cluster.checkState(0) == _UNTICKED:
                cluster.setCheckState(0, _TICKED)
        else:
            self.editItem(item, 0)

    def tick_all(self, is_ticked: bool) -> None:
        self.blockSignals(True)
        for cluster in self._clusters():
            cluster.setCheckState(0, _TICKED if is_ticked else _UNTICKED)
        self.blockSignals(False)
        self.altered.emit()

    def chosen(self) -> list[Json]:
        """As `desktop.unify_values` takes them."""
        return [
            {"to": cluster.text(0), "values": ticked}
            for cluster in self._clusters()
            if (ticked := [each.data(0, _VALUE) for each in _values(cluster) if each.checkState(0) == _TICKED])
        ]
