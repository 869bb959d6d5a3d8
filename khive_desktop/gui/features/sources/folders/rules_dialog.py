"""The preview of a folder, with the choice of what to ignore and which kinds its files get."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from khive_desktop.gui.api import folders as api
from khive_desktop.gui.api.core import Job
from khive_desktop.gui.api.folders import DEFAULT_KIND, Folder, KindRule, Preview, Rules, pattern_for
from khive_desktop.gui.features.sources.new_words import as_choice, kind_in
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.drafts import Fields
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    button,
    column,
    configured,
    holder,
    icon_button,
    label,
    row,
    scrolling,
    show_text,
    without_mnemonics,
)
from khive_desktop.gui.kit.word_box import WordBox
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import list_text, typed_list
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import counted

_BY = {"folder": "In the folder", "tag": "With the tag", "property": "With the property"}
_HINTS = {"folder": "People", "tag": "person", "property": "type=person"}
_MOST_CHOICES = 200
_MOST_TEMPLATES = 5
_RULES_IN_SIGHT = 4


class RuleRow(QWidget):
    """One rule: which files, and the kind that they get."""

    def __init__(
        self, session: Session, rule: KindRule, groups: Sequence[tuple[str, str]], changed: Callable[[], None]
    ) -> None:
        super().__init__()
        self._session = session
        self._given = rule.kind
        self._groups = groups
        self.by = configured(QComboBox(), accessibleName="Files")
        self.kind = WordBox("kind").offer_kinds(session.ontology, session.graph.vocabulary, kind_in(session, rule.kind))
        self.value = configured(QComboBox(editable=True), accessibleName="Value", minimumContentsLength=14)
        self.value.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.kind.setMinimumContentsLength(14)
        for by, words in _BY.items():
            self.by.addItem(words, by)
        self.by.setCurrentIndex(self.by.findData(rule.by))
        self._offer_values()
        self.value.setCurrentText(rule.value)
        self.remove_button = icon_button("Remove the rule", "close", lambda: None)
        line = row(self.by, self.value, label("→", "muted"), self.kind, self.remove_button)
        line.setStretch(1, 1)
        self.setLayout(line)
        self.by.activated.connect(self._offer_values)
        for box in (self.by, self.value, self.kind):
            box.currentTextChanged.connect(lambda _text: changed())

    @property
    def rule(self) -> KindRule:
        word = self.kind.word or DEFAULT_KIND
        is_as_given = word == kind_in(self._session, self._given)
        kind = self._given if is_as_given else as_choice(self._session, "kind", word, DEFAULT_KIND)
        return KindRule(by=self.by.currentData(), value=self.value.currentText().strip(), kind=kind)

    def _offer_values(self) -> None:
        self.value.clear()
        self.value.addItems([value for by, value in self._groups if by == self.by.currentData()][:_MOST_CHOICES])
        self.value.setCurrentText("")
        if line := self.value.lineEdit():
            line.setPlaceholderText(_HINTS[self.by.currentData()])


class RulesDialog(Dialog):
    """For a `folder` that is already in the store, it changes the rules."""

    def __init__(self, parent: QWidget, session: Session, path: Path, folder: Folder | None = None) -> None:
        title = f"Rules for {path.name}" if folder else f"Watch {path.name}"
        super().__init__(parent, title, "Apply" if folder else "Watch the folder", 660)
        self._session = session
        self._path = path
        self._folder = folder
        self._preview: Preview | None = None
        self._job = Job()
        self.found = label("Looking…", "muted", wrap=True)
        self.outcome = label(role="strong", wrap=True)
        self.templates: dict[str, QCheckBox] = {}
        self.rules: list[RuleRow] = []
        self._templates = column(gap=GAP_S)
        self._rules = column(gap=GAP_S)
        self._rules_area = scrolling(holder(column(self._rules, STRETCH, gap=0)))
        self._rules_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.patterns = QLineEdit(placeholderText="Archive/, *.excalidraw.md")
        self.add_button = button(
            "Add a rule", lambda: self._add_rule(KindRule(by="folder", value="", kind="person")), "link"
        )
        explanation = label(
            f"A file is a {DEFAULT_KIND}, unless a rule gives it another kind. The first that fits wins.", "muted"
        )
        self.body.addWidget(self.found)
        self.body.addLayout(
            column(label("Kinds", "heading"), explanation, self._rules_area, row(self.add_button, STRETCH), gap=GAP_S)
        )
        self.body.addLayout(column(self.field("Ignore", self.patterns, "ignore"), self._templates))
        self.body.addWidget(self.outcome)
        self.patterns.textChanged.connect(self._show_outcome)
        self.rejected.connect(self._job.cancel)
        self._rules_area.hide()
        for each in (self.submit_button, self.add_button):
            each.setEnabled(False)
        self.background.spawn(self._look())

    def draft_fields(self) -> Fields:
        lines = filter(None, (each.value.lineEdit() for each in self.rules))
        return {**super().draft_fields(), **{f"Value {number}": line for number, line in enumerate(lines, 1)}}

    @property
    def _ignored(self) -> list[str]:
        return [
            *(pattern for pattern, box in self.templates.items() if box.isChecked()),
            *typed_list(self.patterns.text()),
        ]

    @property
    def _kinds(self) -> list[KindRule]:
        return [each.rule for each in self.rules if each.rule.value]

    async def _look(self) -> None:
        preview = await api.look_at(self._path)
        self._groups = preview.groups()
        folder = self._folder
        for name, count in list(preview.templates.items())[:_MOST_TEMPLATES]:
            box = self.templates[pattern_for(name)] = QCheckBox(
                without_mnemonics(f"Ignore {name}/ ({counted(count, 'template')})")
            )
            box.setChecked(folder is None or pattern_for(name) in folder.ignore)
            box.toggled.connect(self._show_outcome)
            self._templates.addWidget(box)
        self.patterns.setText(
            list_text(each for each in (folder.ignore if folder else ()) if each not in self.templates)
        )
        for rule in folder.kinds if folder else preview.suggested_rules():
            self._add_rule(rule)
        files = counted(len(preview.listing.files), "Markdown file")
        self.found.setText(f"{files} in {self._path}\nThey are only read, until you allow editing in Pages.")
        self._preview = preview
        for each in (self.submit_button, self.add_button):
            each.setEnabled(True)
        self.submit_button.setFocus()
        self._rules_changed()

    def _add_rule(self, rule: KindRule) -> None:
        line = RuleRow(self._session, rule, self._groups, self._show_outcome)
        self.rules.append(line)
        line.remove_button.clicked.connect(lambda: self._remove_rule(line))
        self._rules.addWidget(line)
        self._rules_changed()
        line.value.setFocus()

    def _remove_rule(self, line: RuleRow) -> None:
        self.rules.remove(line)
        line.hide()
        line.deleteLater()
        self._rules_changed()

    def _rules_changed(self) -> None:
        self._rules_area.setVisible(bool(self.rules))
        if self.rules:
            self._rules_area.setFixedHeight(
                min(len(self.rules), _RULES_IN_SIGHT) * (self.rules[0].sizeHint().height() + GAP_S)
            )
        self._show_outcome()
        self.adjustSize()

    def _show_outcome(self) -> None:
        if self._preview is None:
            return
        self.clear_refusals()
        try:
            kept = self._preview.kept(self._ignored)
        except InvalidInput as error:
            self.refuse(error)
            return
        counts = self._preview.kinds(kept, self._kinds).most_common()
        kinds = ", ".join(counted(count, kind_in(self._session, kind)) for kind, count in counts)
        about = "about " if self._preview.is_sampled and self._kinds else ""
        show_text(
            self.outcome,
            f"{counted(len(kept), 'page')}: {about}{kinds}"
            if kinds
            else "No pages yet. Files are read as they appear.",
        )

    async def submit(self) -> bool:
        rules = Rules(self._ignored, self._kinds)
        self._session.progressed.connect(self._show_progress)
        try:
            if self._folder:
                await api.set_rules(self._session, self._folder, rules, self._job)
            else:
                await api.add(self._session, self._path, rules, self._job)
        finally:
            self._session.progressed.disconnect(self._show_progress)
        return True

    def _show_progress(self) -> None:
        show_text(self.outcome, f"{self._job.stage}… {self._job.fraction:.0%}")
