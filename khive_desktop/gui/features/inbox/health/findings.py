"""The findings of one rule, and what can be done with them."""

from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QWidget

from khive_desktop.gui.features.inbox.health.fix_dialog import FixDialog
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.lazy_list import LazyList
from khive_desktop.gui.kit.listing import Row
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, bind_key, button, column, label, row, show_text
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import shortened
from khive_desktop.model.text import folded
from khive_desktop.packs.desktop.health.report import Finding, RuleResult, reading_order


def _finding_row(finding: Finding) -> Row:
    if finding.substrate in ("entity", "note"):
        icon = theme.kind_icon(finding.kind, is_note=finding.substrate == "note")
    else:
        icon = theme.icon("ray-start-arrow" if finding.substrate else "cog-outline")
    message = finding.message[:1].upper() + finding.message[1:]
    return Row(finding.title or "This rule", message, "Has a fix" if finding.fixes else "", icon=icon)


class FindingsPage(QWidget):
    """`chosen` gives the seq of a record that the user wants to see on the canvas."""

    chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rule: RuleResult | None = None
        self.title, self.advice = label(role="subtitle", wrap=True), label(role="muted", wrap=True)
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter the findings")
        self.filter.textChanged.connect(self._fill)
        self.matching = label(role="muted")
        self.list = LazyList("Findings", _finding_row)
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.list.selectionModel().selectionChanged.connect(self._selection_changed)
        self.show_button = button("Show on the canvas", self._show_current)
        self.fix_button = button("Fix…", lambda: self._fix(self.list.selected))
        self.fix_all_button = button("Fix all…", lambda: self._fix(self.list.items), "primary")
        self.list.doubleClicked.connect(self.show_button.click)
        for keys, pressed in (("Return", self.show_button), ("F", self.fix_button), ("Shift+F", self.fix_all_button)):
            pressed.setToolTip(keys)
            bind_key(self.list, keys, pressed.click, pressed.text())
        heading = column(self.title, self.advice, gap=GAP_S)
        actions = row(self.show_button, self.fix_button, STRETCH, self.fix_all_button)
        page = column(heading, row(self.filter, self.matching), self.list, actions, gap=GAP_M + GAP_S, margin=GAP_L)
        self.setLayout(page)
        self.setFocusProxy(self.list)

    def show_rule(self, rule: RuleResult) -> None:
        before, self.rule = self.rule, rule
        self.title.setText(shortened(rule.title, 120))
        show_text(self.advice, rule.advice)
        if before is None or before.id != rule.id:
            with QSignalBlocker(self.filter):
                self.filter.clear()
            self.list.replace([])
        elif before.findings == rule.findings:
            return
        self._fill()

    def _fill(self) -> None:
        findings = self.rule.findings if self.rule else []
        words, shown = folded(self.filter.text()).split(), findings
        for word in words:
            shown = [each for each in shown if word in folded(each.title) or word in folded(each.message)]
        show_text(self.matching, f"{len(shown):,} of {len(findings):,}" if words else "")
        # The same finding if it is still listed, else the one that has taken its place.
        was, scrolled = self.list.current, self.list.verticalScrollBar().value()
        # The inspector stays on the record that the user has just mended.
        with QSignalBlocker(self.list.selectionModel()):
            self.list.replace(shown, bisect_left(shown, reading_order(was), key=reading_order) if was else -1)
        self.list.verticalScrollBar().setValue(0 if words and not was else scrolled)
        fixable = sum(1 for each in shown if each.fixes)
        self.fix_all_button.setText(f"Fix all {fixable:,}…" if fixable > 1 else "Fix it…")
        for each in (self.fix_button, self.fix_all_button):
            each.setVisible(bool(fixable))
            each.setEnabled(bool(fixable))
        self._offer(self.list.selected)

    def _offer(self, selected: Sequence[Finding]) -> None:
        current, graph = self.list.current, self._session.graph
        rows = [int(records.locate([current.seq])[0]) for records in (graph.nodes, graph.edges)] if current else []
        self.show_button.setEnabled(max(rows, default=-1) >= 0)
        self.fix_button.setEnabled(self.fix_all_button.isEnabled() and any(each.fixes for each in selected))

    def _selection_changed(self) -> None:
        self._offer(selected := self.list.selected)
        # In order, a large selection is found in the graph several times sooner.
        self._session.view.select(np.sort(np.fromiter(map(attrgetter("seq"), selected), np.int64)))

    def _show_current(self) -> None:
        if current := self.list.current:
            self.chosen.emit(current.seq)

    def _fix(self, findings: Sequence[Finding]) -> None:
        if self.rule:
            FixDialog(self, self._session, self.rule, findings).open()
