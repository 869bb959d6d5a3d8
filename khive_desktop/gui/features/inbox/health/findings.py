"""The findings of one rule, and what can be done with them."""

from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QWidget

from khive_desktop.gui.api import health as api
from khive_desktop.gui.api.health import Finding, RuleResult, reading_order
from khive_desktop.gui.features.inbox.decisions import Decision, DecisionBar
from khive_desktop.gui.features.inbox.health.fix_dialog import FixDialog
from khive_desktop.gui.kit import marks, theme
from khive_desktop.gui.kit.lazy_list import LazyList
from khive_desktop.gui.kit.listing import Row
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import bind_key, button, column, label, row, show_text
from khive_desktop.gui.state.session import Session
from khive_desktop.model.graph import Graph
from khive_desktop.model.records import shortened
from khive_desktop.model.text import folded


def _icon_of(finding: Finding, graph: Graph) -> QIcon:
    if (node := int(graph.nodes.locate([finding.seq])[0])) >= 0 and finding.substrate == "entity":
        return marks.row_mark(graph, node)
    if finding.substrate in ("entity", "note"):
        return theme.kind_icon(finding.kind, is_note=finding.substrate == "note")
    return theme.icon("ray-start-arrow" if finding.substrate else "cog-outline")


def _matching(findings: list[Finding], words: list[str]) -> list[Finding]:
    for word in words:
        findings = [each for each in findings if word in folded(each.title) or word in folded(each.message)]
    return findings


class FindingsPage(QWidget):
    """The dismissed ones are listed last. Its keys work anywhere in `pane`.

    `chosen` gives the seq of a record to show on the map. With `edit_wanted`, the record to edit is selected.
    """

    chosen = Signal(object)
    edit_wanted = Signal()

    def __init__(self, session: Session, pane: QWidget) -> None:
        super().__init__()
        self._session = session
        self.rule: RuleResult | None = None
        self._undecided: list[Finding] = []
        self._dismissed_ids: set[str] = set()
        self.title = label(role="subtitle", wrap=True)
        self.advice = label(role="muted", wrap=True)
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter the findings")
        self.matching = label(role="muted")
        self.fix_all_button = button("Fix all…", lambda: self._fix(self._undecided))
        self.fix_all_button.setToolTip("Key: Shift+F")
        self.list = LazyList("Findings", self._row)
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.decisions = DecisionBar(
            pane,
            accept=Decision("Fix…", lambda: self._fix(self._selected_undecided()), keys=("F",)),
            dismiss=Decision("Dismiss", self._dismiss),
            skip=Decision("Skip", self._skip),
            edit=Decision("Edit", self._edit),
            rare=[Decision("Show on the map", self._show_current)],
        )
        (self.show_button,) = self.decisions.rare
        self.show_button.setToolTip("Key: Return")
        heading = column(self.title, self.advice, gap=GAP_S)
        findings = column(heading, row(self.filter, self.matching, self.fix_all_button), self.list, gap=GAP_M)
        findings.setContentsMargins(GAP_L, GAP_L, GAP_L, 0)
        self.setLayout(column(findings, self.decisions, gap=0))
        self.setFocusProxy(self.list)
        bind_key(self.list, "Return", self.show_button.click, self.show_button.text())
        bind_key(self, "Shift+F", self.fix_all_button.click, "Fix all", within=True)
        self.filter.textChanged.connect(self._fill)
        self.filter.returnPressed.connect(self.list.setFocus)
        self.list.selectionModel().selectionChanged.connect(self._selection_changed)
        self.list.clicked.connect(self._selection_changed)
        self.list.doubleClicked.connect(self.show_button.click)
        self.decisions.deciding.connect(self.list.setFocus)

    def show_rule(self, rule: RuleResult) -> None:
        before = self.rule
        self.rule = rule
        self.title.setText(shortened(rule.title, 120))
        show_text(self.advice, rule.advice)
        if before is None or before.id != rule.id:
            with QSignalBlocker(self.filter), QSignalBlocker(self.list.selectionModel()):
                self.filter.clear()
                self.list.replace([])
        elif (before.findings, before.dismissed) == (rule.findings, rule.dismissed):
            return
        self._dismissed_ids = {each.id for each in rule.dismissed}
        self._fill()

    def _row(self, finding: Finding) -> Row:
        aside = "Has a fix" if finding.fixes else ""
        if finding.id in self._dismissed_ids:
            aside = "Dismissed"
        message = finding.message[:1].upper() + finding.message[1:]
        return Row(finding.title or "This rule", message, aside, icon=_icon_of(finding, self._session.graph))

    def _fill(self) -> None:
        if self.rule is None:
            return
        words = folded(self.filter.text()).split()
        self._undecided = _matching(self.rule.findings, words)
        show_text(self.matching, f"{len(self._undecided):,} of {len(self.rule.findings):,}" if words else "")
        was = self.list.current
        scrolled = self.list.verticalScrollBar().value()
        # The same finding if it is still listed, else the one that has taken its place: never a dismissed one.
        line = bisect_left(self._undecided, reading_order(was), key=reading_order) if was else 0
        # The inspector stays on the record that the user has just mended.
        with QSignalBlocker(self.list.selectionModel()):
            listed = self._undecided + _matching(self.rule.dismissed, words)
            self.list.replace(listed, min(line, len(self._undecided) - 1))
        self.list.verticalScrollBar().setValue(scrolled if was else 0)
        fixable = sum(1 for each in self._undecided if each.fixes)
        self.fix_all_button.setText(f"Fix all {fixable:,}…" if fixable > 1 else "Fix it…")
        self.fix_all_button.setEnabled(fixable > 0)
        self.fix_all_button.setVisible(fixable > 1)
        self.decisions.accept.setVisible(fixable > 0)
        self._offer(self.list.selected)

    def _selected_undecided(self) -> list[Finding]:
        return [each for each in self.list.selected if each.id not in self._dismissed_ids]

    def _offer(self, selected: Sequence[Finding]) -> None:
        current = self.list.current
        graph = self._session.graph
        is_drawn = current is not None and any(
            each.locate([current.seq])[0] >= 0 for each in (graph.nodes, graph.edges)
        )
        is_dismissed = bool(selected) and all(each.id in self._dismissed_ids for each in selected)
        self.show_button.setEnabled(is_drawn)
        self.decisions.accept.setEnabled(any(each.fixes and each.id not in self._dismissed_ids for each in selected))
        self.decisions.dismiss.setText("Bring back" if is_dismissed else "Dismiss")
        self.decisions.dismiss.setEnabled(any(each.id for each in selected))
        self.decisions.skip.setEnabled(bool(self._undecided))
        self.decisions.edit.setEnabled(is_drawn)

    def _selection_changed(self) -> None:
        selected = self.list.selected
        self._offer(selected)
        # In order, a large selection is found in the graph several times sooner.
        self._session.view.select(np.sort(np.fromiter(map(attrgetter("seq"), selected), np.int64)))

    def _show_current(self) -> None:
        if current := self.list.current:
            self.chosen.emit(current.seq)

    def _fix(self, findings: Sequence[Finding]) -> None:
        if self.rule:
            self.list.setFocus()
            FixDialog(self, self._session, self.rule, findings).open()

    def _dismiss(self) -> None:
        if self.rule:
            undecided = self._selected_undecided()
            findings = undecided or self.list.selected
            self._session.background.spawn(api.dismiss(self._session, self.rule, findings, bring_back=not undecided))

    def _skip(self) -> None:
        self.list.go_to((self.list.currentIndex().row() + 1) % len(self._undecided))

    def _edit(self) -> None:
        self._selection_changed()
        self.edit_wanted.emit()
