"""The rules of validation, and what the chosen one found."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from khive_desktop.gui.api import health as api
from khive_desktop.gui.api.health import OptionalRule, Report, RuleResult
from khive_desktop.gui.features.inbox.health.checkup import Checkup
from khive_desktop.gui.features.inbox.health.findings import FindingsPage
from khive_desktop.gui.features.inbox.health.rules_dialog import RulesDialog
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.lazy_list import LazyList
from khive_desktop.gui.kit.listing import ListAndDetail, Row
from khive_desktop.gui.kit.theme import GAP_M
from khive_desktop.gui.kit.widgets import STRETCH, Notice, button, column, holder, label, row, sentence
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import counted

_LIST_WIDTH = 260
_LOOKS = {
    "error": ("alert-octagon", "danger"),
    "warning": ("alert", "caution"),
    "info": ("information-outline", "accent"),
}


def _rule_row(rule: RuleResult | OptionalRule) -> Row:
    if isinstance(rule, OptionalRule):
        return Row(rule.title, "", "Off", icon=theme.icon("minus-circle-outline"))
    if not rule.findings:
        count = f"{len(rule.dismissed):,} dismissed" if rule.dismissed else "0"
        return Row(rule.title, "", count, icon=theme.icon("check", theme.current().success))
    icon, colour = _LOOKS[rule.severity]
    return Row(rule.title, "", f"{len(rule.findings):,}", colour, theme.icon(icon, getattr(theme.current(), colour)))


def _verdict(report: Report) -> str:
    found = sum(len(rule.findings) for rule in report.rules)
    said = f"{counted(found, 'finding') if found else 'Nothing found'} in {counted(report.entities, 'entity')}"
    return f"{said}, {report.undecided:,} to decide" if found > report.undecided > 0 else said


class HealthPane(QWidget):
    def __init__(self, session: Session, checkup: Checkup) -> None:
        super().__init__()
        self._session = session
        self.checkup = checkup
        self.rules = LazyList("Rules", _rule_row)
        self.page = FindingsPage(session, self)
        self.verdict = label(role="muted", wrap=True)
        self._turn_on = button("Turn on", self._turn_current_on, "primary")
        self._picked = False
        self._lay_out()
        self.setFocusProxy(self.rules)
        self.rules.selectionModel().currentChanged.connect(self._pick)
        checkup.changed.connect(self._show_report)
        self._show_report()

    def showEvent(self, event: QShowEvent) -> None:
        self.checkup.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.checkup.watch(False)

    async def edit_rules(self) -> None:
        dialog = RulesDialog(self, self._session, await api.saved_rules(self._session))
        dialog.accepted.connect(self.checkup.refresh)
        dialog.open()

    def _lay_out(self) -> None:
        self._notice = Notice(row(STRETCH, self._turn_on, STRETCH))
        self._detail = QStackedWidget()
        self._detail.addWidget(self._notice)
        self._detail.addWidget(self.page)
        edit = button("Edit rules…", lambda: self._session.background.spawn(self.edit_rules()), "link")
        top = row(GAP_M, self.verdict, edit, gap=0)
        top.setStretchFactor(self.verdict, 1)
        side = holder(column(top, self.rules, margin=GAP_M))
        self.setLayout(column(ListAndDetail(side, self._detail, _LIST_WIDTH)))

    def _show_report(self) -> None:
        report = self.checkup.report
        rules = self.checkup.rules
        was = self.rules.current
        if self.checkup.is_running:
            self.verdict.setText("Checking…")
        else:
            self.verdict.setText(_verdict(report) if report else "Not checked")
        place = next((at for at, each in enumerate(rules) if was and each.id == was.id), 0)
        # A rule with nothing to show gives way to one that has something, unless the user picked it.
        stays = self._picked or (rules and getattr(rules[place], "findings", None))
        with QSignalBlocker(self.rules.selectionModel()):
            self.rules.replace(rules, place if stays else 0)
        self._show_current()
        if self.rules.hasFocus() and not self._picked:
            self.setFocus()

    def _pick(self) -> None:
        self._picked = True
        self._show_current()

    def _show_current(self) -> None:
        rule = self.rules.current
        report = self.checkup.report
        if self.checkup.failure:
            self._say("The graph could not be checked", sentence(self.checkup.failure))
        elif rule is None or report is None:
            self._say("Checking the graph…", "You can go on working meanwhile.")
        elif isinstance(rule, OptionalRule):
            self._say(f"{rule.title}: off", rule.advice, can_turn_on=True)
        elif rule.findings or rule.dismissed:
            self.page.show_rule(rule)
            self._detail.setCurrentWidget(self.page)
            self.setFocusProxy(self.page)
        elif report.summary["empty"]:
            self._say("Nothing to check yet", "Add entities on the Map, or import files with Ctrl+I.")
        elif any(each.findings for each in report.rules):
            self._say(f"{rule.title}: none", "This rule found nothing. Those that did are at the top of the list.")
        else:
            self._say("All is well", "To look further, turn on a rule marked Off, or write your own with Edit rules.")

    def _say(self, headline: str, advice: str, *, can_turn_on: bool = False) -> None:
        self._notice.say(headline, advice)
        self._turn_on.setVisible(can_turn_on)
        if self.page.list.hasFocus():
            self.rules.setFocus()
        self._detail.setCurrentWidget(self._notice)
        self.setFocusProxy(self.rules)

    def _turn_current_on(self) -> None:
        if isinstance(rule := self.rules.current, OptionalRule):
            self.rules.setFocus()
            self._session.background.latest(self, self._add_section(rule))

    async def _add_section(self, rule: OptionalRule) -> None:
        if await api.turn_on(self._session, rule):
            self.checkup.refresh()
        else:
            await self.edit_rules()
