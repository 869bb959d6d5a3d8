"""The Health tab: the rules at the left, and what the chosen one found at the right."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from khive_desktop.gui.features.inbox.health.checkup import Checkup
from khive_desktop.gui.features.inbox.health.findings import FindingsPage
from khive_desktop.gui.features.inbox.health.rules_dialog import RulesDialog, appended
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.lazy_list import LazyList
from khive_desktop.gui.kit.listing import Row
from khive_desktop.gui.kit.theme import GAP_M
from khive_desktop.gui.kit.widgets import STRETCH, Notice, button, column, holder, label, row, sentence
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import counted
from khive_desktop.packs.desktop.health.report import RuleResult
from khive_desktop.packs.desktop.health.rules_file import parse_rules
from khive_desktop.packs.desktop.health.sections import OptionalRule
from khive_desktop.store import health

# A rule's name has an icon before it, and a count of up to six digits after.
_AROUND_A_NAME, _WIDEST_LIST = 112, 340
_LOOKS = {
    "error": ("alert-octagon", "danger"),
    "warning": ("alert", "caution"),
    "info": ("information-outline", "accent"),
}


def _rule_row(rule: RuleResult | OptionalRule) -> Row:
    if isinstance(rule, OptionalRule):
        return Row(rule.title, "", "Off", icon=theme.icon("minus-circle-outline"))
    if not rule.findings:
        return Row(rule.title, "", "0", icon=theme.icon("check", theme.current().success))
    icon, colour = _LOOKS[rule.severity]
    return Row(rule.title, "", f"{len(rule.findings):,}", colour, theme.icon(icon, getattr(theme.current(), colour)))


class HealthPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.checkup = session, Checkup(session)
        self.rules, self.page = LazyList("Rules", _rule_row), FindingsPage(session)
        self.verdict = label(role="muted", wrap=True)
        self._turn_on = button("Turn on", self._turn_current_on, "primary")
        self._picked = False
        self._lay_out()
        self.setFocusProxy(self.rules)
        self.rules.selectionModel().currentChanged.connect(self._pick)
        self.checkup.changed.subscribe(self._show_report)

    def showEvent(self, event: QShowEvent) -> None:
        self.checkup.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.checkup.watch(False)

    def edit_rules(self) -> None:
        self._session.background.spawn(self._edit_rules())

    def _lay_out(self) -> None:
        self._notice = Notice(row(STRETCH, self._turn_on, STRETCH))
        self._detail = QStackedWidget()
        self._detail.addWidget(self._notice)
        self._detail.addWidget(self.page)
        self.verdict.setContentsMargins(GAP_M, GAP_M, GAP_M, 0)
        edit = button("Edit rules…", self.edit_rules)
        halves = QSplitter(handleWidth=1, childrenCollapsible=False)
        halves.addWidget(holder(column(self.verdict, self.rules, edit, margin=GAP_M)))
        halves.addWidget(self._detail)
        halves.setStretchFactor(1, 1)
        halves.setSizes([250, 480])
        self.setLayout(column(halves))

    def _show_report(self) -> None:
        report, rules, was = self.checkup.report, self.checkup.rules, self.rules.current
        if self.checkup.is_running:
            self.verdict.setText("Checking…")
        elif report:
            found = sum(len(rule.findings) for rule in report.rules)
            said = counted(found, "finding") if found else "Nothing found"
            self.verdict.setText(f"{said} in {counted(report.entities, 'entity')}")
        else:
            self.verdict.setText("Not checked")
        place = next((at for at, each in enumerate(rules) if was and each.id == was.id), 0)
        # A rule with nothing to show gives way to one that has something, unless the user picked it.
        stays = self._picked or (rules and getattr(rules[place], "findings", None))
        with QSignalBlocker(self.rules.selectionModel()):
            self.rules.replace(rules, place if stays else 0)
        longest = max((self.rules.fontMetrics().horizontalAdvance(rule.title) for rule in rules), default=0)
        self.rules.setMinimumWidth(min(longest + _AROUND_A_NAME, _WIDEST_LIST))
        self._show_current()

    def _pick(self) -> None:
        self._picked = True
        self._show_current()

    def _show_current(self) -> None:
        rule, report = self.rules.current, self.checkup.report
        if self.checkup.failure:
            self._say("The graph could not be checked", sentence(self.checkup.failure))
        elif rule is None or report is None:
            self._say("Checking the graph…", "You can go on working meanwhile.")
        elif isinstance(rule, OptionalRule):
            self._say(f"{rule.title}: off", rule.advice, can_turn_on=True)
        elif rule.findings:
            self.page.show_rule(rule)
            self._detail.setCurrentWidget(self.page)
        elif report.summary["empty"]:
            self._say("Nothing to check yet", "Add entities on the Graph tab, or import files with Ctrl+I.")
        elif any(each.findings for each in report.rules):
            self._say(f"{rule.title}: none", "This rule found nothing. Those that did are at the top of the list.")
        else:
            self._say("All is well", "To look further, turn on a rule marked Off, or write your own with Edit rules.")

    def _say(self, headline: str, advice: str, *, can_turn_on: bool = False) -> None:
        self._notice.say(headline, advice)
        self._turn_on.setVisible(can_turn_on)
        self._detail.setCurrentWidget(self._notice)

    def _turn_current_on(self) -> None:
        if isinstance(rule := self.rules.current, OptionalRule):
            self.rules.setFocus()
            self._session.background.latest(self, self._add_section(rule))

    async def _add_section(self, rule: OptionalRule) -> None:
        rules = await self._session.read(health.saved_rules)
        section = getattr(parse_rules(rules), rule.section)
        if section is None:
            await self._session.do("desktop.set_rules", rules=appended(rules, rule.starter))
        elif not section.enabled:
            # The user's own text has turned it off, and is theirs to change.
            await self._edit_rules()
        self.checkup.refresh()

    async def _edit_rules(self) -> None:
        dialog = RulesDialog(self, self._session, await self._session.read(health.saved_rules))
        dialog.accepted.connect(self.checkup.refresh)
        dialog.open()
