"""Imports files: a preview in which columns, kinds and relations are mapped, progress, and then the account."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QTabWidget, QWidget

from khive_desktop.formats import registry, suffixes
from khive_desktop.gui.api import canvases
from khive_desktop.gui.api import transfer as api
from khive_desktop.gui.api.transfer import ImportPreview, ImportReport, Sheet, Word, place_words
from khive_desktop.gui.features.sources.new_words import as_choice
from khive_desktop.gui.features.sources.transfer.account import CountsCard
from khive_desktop.gui.features.sources.transfer.choices import Choice, ChoiceTable, PreviewWordBox
from khive_desktop.gui.features.sources.transfer.ends import MissingEndsPage, left_out_words, offer_imports
from khive_desktop.gui.features.sources.transfer.mapping import (
    Mapping,
    is_text,
    roles_for,
    sheet_titles,
)
from khive_desktop.gui.features.sources.transfer.words import HEADERS, word_cells
from khive_desktop.gui.kit.choice_box import ChoiceBox
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, button, column, holder, label, row, show_text
from khive_desktop.gui.kit.working_dialog import WorkingDialog
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput, KhiveError
from khive_desktop.model.own_words import Sort
from khive_desktop.model.records import counted, shortened

IMPORTED_FILES = [
    f"{name} ({' '.join(f'*{suffix}' for suffix in endings)})"
    for name, endings in (
        ("All that can be imported", (*registry.read_suffixes(), canvases.SUFFIX, ".gz")),
        *((subject, registry.read_suffixes(subject)) for subject in registry.subjects()),
    )
]
_ROWS_WIDTH = 90
_CONFLICTS = {"error": "Refuse the import", "skip": "Keep mine", "update": "Take the archive's"}


def _count(report: ImportReport, fate: str) -> int:
    return report["entities"][fate] + report["edges"][fate]


def _brings_news(report: ImportReport) -> bool:
    return "also_added" in report or _count(report, "added") + _count(report, "updated") > 0


class ImportDialog(WorkingDialog):
    """`report` is the preview's until `is_done`, and then the real account."""

    duplicates_wanted = Signal()
    #: By seq, those that the import has brought or changed.
    positions_wanted = Signal(object)

    def __init__(self, parent: QWidget, session: Session, paths: list[Path]) -> None:
        super().__init__(parent, session, "Import", 860)
        self.report: ImportReport | None = None
        self.is_done = False
        self._mapping = Mapping(paths)
        self._has_views = any(suffixes.format_suffix(path) == suffixes.COMPLETE for path in paths)
        self._sheets: list[Sheet] = []
        self._files = " and ".join(shortened(p.name) for p in paths) if len(paths) < 3 else counted(len(paths), "file")
        self.heading.setText(f"Import {self._files}")
        self._counts = CountsCard()
        self._build_options()
        self._build_tabs()
        self.body.addWidget(self._options)
        self.body.addWidget(self.tabs, 1)
        self.body.addLayout(column(self.progress_row, self._counts, self._lacking, self._remapping, gap=GAP_S))
        self._find = button("Find duplicates", self._go_on_to_duplicates)
        self.footer.insertWidget(1, self._find)
        self._find.hide()
        self.resize(960, 640)
        self.submit_button.setFocus()
        self._preview()

    async def submit(self) -> bool:
        if self.is_done:
            return True
        self.background.cancel("preview")
        self._allow_changes(False)
        was_empty = not len(self._session.graph.nodes)
        self._counts.show_report(None)
        keeps_positions = self.keep_positions.isVisible() and self.keep_positions.isChecked()
        try:
            earlier = await api.own_positions(self._session) if keeps_positions else {}
            report = await self.work("Importing", partial(api.import_files, self._session, self._mapping.choices))
        except Exception:
            self._allow_changes(True)
            raise
        self.is_done = True
        if was_empty and self._has_views:
            await self._take_overview()
        if keeps_positions:
            await self._take_positions(earlier)
        self._show_report(
            report, "One step, which Undo takes back" if _brings_news(report) else "There was nothing new"
        )
        self.heading.setText(f"Imported {self._files}")
        self.submit_button.setText("Done")
        self._options.hide()
        self._remapping.hide()
        self._lacking.hide()
        self._show_tabs(self._show_renames(report))
        self._find.setVisible(report["entities"]["added"] > 0)
        self.only_informs()
        if not (self.problems.toPlainText() or "renames" in report):
            self.tabs.hide()
            self.body.activate()
            middle = self.geometry().center()
            self.resize(self.minimumWidth(), self.sizeHint().height())
            self.move(middle - self.rect().center())
        self.submit_button.setFocus()
        return False

    def refuse(self, error: KhiveError) -> None:
        self._show_report(None, "Nothing was imported")
        super().refuse(error)

    def _go_on_to_duplicates(self) -> None:
        self.accept()
        self.duplicates_wanted.emit()

    async def _take_overview(self) -> None:
        """Or the map would lay out anew what a complete export has places for, and save that over them."""
        state = await api.imported_overview(self._session)
        if state and self._session.view.arrangement.whole:
            self._session.view.restore(state)

    async def _take_positions(self, earlier: dict[int, tuple[float, float]]) -> None:
        given = {seq: xy for seq, xy in (await api.own_positions(self._session)).items() if earlier.get(seq) != xy}
        if len(given) > 1:
            self.positions_wanted.emit(given)

    def _build_options(self) -> None:
        self.sheet = ChoiceBox(lambda place: self._show_sheet())
        self.sheet.setSizeAdjustPolicy(ChoiceBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.sheet.setMinimumContentsLength(28)
        self.encoding = ChoiceBox(self._choose_encoding)
        self.encoding.setSizeAdjustPolicy(ChoiceBox.SizeAdjustPolicy.AdjustToContents)
        self.kind = PreviewWordBox("kind", self._take_options)
        self.kind.offer_kinds(self._session.ontology, self._session.graph.vocabulary, "concept")
        self.on_conflict = ChoiceBox(self._take_options).offer(_CONFLICTS, "error")
        self._force = QCheckBox("Skip broken edges")
        self._force.toggled.connect(self._take_options)
        self._keep_unknown_kinds = QCheckBox("Keep unknown kinds")
        self._keep_unknown_kinds.toggled.connect(self._take_options)
        switches = row(self._force, self._keep_unknown_kinds, gap=GAP_L)
        self._sheet_field = holder(self.field("File", self.sheet))
        self._encoding_field = holder(self.field("Encoding", self.encoding, "encoding"))
        self._kind_field = holder(self.field("Kind, where a row gives none", self.kind, "kind"))
        self._sheet_options = holder(row(self._sheet_field, self._encoding_field, STRETCH, self._kind_field, gap=GAP_L))
        conflicts = self.field("If a record of an archive is already here", self.on_conflict)
        self._archive_options = holder(row(conflicts, column(STRETCH, switches, GAP_M, gap=0), STRETCH, gap=GAP_L))
        self.ends_from = ChoiceBox(self._choose_import)
        self.ends_from.setSizeAdjustPolicy(ChoiceBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._ends_field = holder(self.field("The edges' ends are ids of", self.ends_from, "ends_from"))
        self._ends_field.hide()
        self.keep_positions = QCheckBox("Keep the file's own positions on the Map")
        self.keep_positions.setChecked(True)
        self._options = holder(
            column(self._sheet_options, self._ends_field, self._archive_options, self.keep_positions)
        )
        self.keep_positions.hide()
        self._lacking_words = label(role="caution")
        decide = button("Create or match…", self._go_to_missing_ends)
        self._lacking = holder(column(GAP_S, row(self._lacking_words, STRETCH, decide, gap=GAP_L), gap=0))
        self._lacking.hide()
        self._sheet_options.hide()
        self._archive_options.hide()
        self.remap = QCheckBox("Apply this mapping to what was imported before")
        self._kept = label(role="caution")
        self.remap.toggled.connect(self._take_options)
        self._remapping = holder(row(self.remap, STRETCH, self._kept, gap=GAP_L))
        self._remapping.hide()

    def _build_tabs(self) -> None:
        self.columns = ChoiceTable("Columns", 160)
        self.kinds = ChoiceTable("Kinds", 170)
        self.relations = ChoiceTable("Relations", 170)
        self.missing_ends = MissingEndsPage(self._mapping, self._preview)
        self.renames = ChoiceTable("Renames", 280)
        self._pages = (self.columns, self.kinds, self.relations, self.missing_ends, self.renames)
        self.problems = QPlainTextEdit(readOnly=True)
        self.problems.setAccessibleName("Rows left out, and why")
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        for page in (*self._pages, self.problems):
            self.tabs.addTab(holder(column(GAP_M, page, gap=0)), "")
        self._show_tabs({})

    def _show_tabs(self, titles: dict[QWidget, str]) -> None:
        """The report's tab is always there."""
        was_alone = not self.tabs.isTabVisible(0)
        for place, page in enumerate(self._pages):
            self.tabs.setTabText(place, titles.get(page, ""))
            self.tabs.setTabVisible(place, page in titles)
        if was_alone or not titles:
            self.tabs.setCurrentIndex(0 if self.columns in titles else self.tabs.count() - 1)

    def _go_to_missing_ends(self) -> None:
        self.tabs.setCurrentIndex(self._pages.index(self.missing_ends))

    def _allow_changes(self, allowed: bool) -> None:
        for part in (self._options, self._remapping, self.columns, self.kinds, self.relations, self.missing_ends):
            part.setEnabled(allowed)

    def _take_options(self, _value: object) -> None:
        choices = self._mapping.choices
        choices.kind = as_choice(self._session, "kind", self.kind.word or "concept", "concept")
        choices.remap = self.remap.isChecked()
        choices.on_conflict = self.on_conflict.currentData()
        choices.force = self._force.isChecked()
        choices.keep_unknown_kinds = self._keep_unknown_kinds.isChecked()
        self._preview()

    def _choose_import(self, import_id: str | None) -> None:
        if import_id:
            self._mapping.choose_import(import_id)
            self._preview()

    def _choose_encoding(self, encoding: str | None) -> None:
        self._mapping.choose_encoding(self._sheets[self.sheet.currentIndex()], encoding)
        self._preview()

    def _choose_role(self, sheet: Sheet, name: str, role: str) -> None:
        self._mapping.choose_role(sheet, name, role)
        self._preview()

    def _choose_word(self, chosen: dict[str, str], word: str, ours: str) -> None:
        chosen[word] = ours
        self._preview()

    def _preview(self) -> None:
        self.clear_refusals()
        self.background.latest("preview", self._look())

    async def _look(self) -> None:
        self._show_report(None, "")
        preview = await self.work(
            "Looking through the files", partial(api.preview_import, self._session, self._mapping.choices)
        )
        self._show_mapping(preview)
        if refusal := preview.get("refusal"):
            raise InvalidInput(refusal["reason"], field=refusal["field"])
        report = preview["report"]
        is_known = not _brings_news(report) and _count(report, "unchanged") > 0
        self._show_report(report, "Preview: " + ("nothing would change" if is_known else "nothing is written yet"))
        kept = api.mapped_otherwise_words(report)
        show_text(self._kept, kept)
        self._remapping.setVisible(bool(kept) or self.remap.isChecked())

    def _show_report(self, report: ImportReport | None, state: str) -> None:
        self.report = report
        self.rest(state)
        self._counts.show_report(report)
        self.problems.setPlainText("\n".join(api.report_lines(report)) if report else "")
        self.problems.setPlaceholderText("No row is left out." if report else "")
        skipped = len(report["problems"]) if report else 0
        title = f"Left out  {skipped:,}" if skipped else "Remarks" if self.problems.toPlainText() else "Report"
        self.tabs.setTabText(self.tabs.count() - 1, title)

    def _show_mapping(self, preview: ImportPreview) -> None:
        self._sheets = self._mapping.sheets_of(preview)
        self.sheet.offer(dict(enumerate(sheet_titles(self._sheets))), self.sheet.currentIndex())
        self._sheet_options.setVisible(bool(self._sheets))
        self._sheet_field.setVisible(len(self._sheets) > 1)
        self._archive_options.setVisible(bool(preview["archives"]))
        self.keep_positions.setVisible(preview["has_positions"])
        titles: dict[QWidget, str] = {self.columns: "Columns"} if self._sheets else {}
        self._kind_field.setVisible(any(each["is_kept"] or not each["word"] for each in preview["kinds"]))
        titles |= self._show_words("kind", [each for each in preview["kinds"] if each["word"]])
        titles |= self._show_words("relation", preview["relations"])
        titles |= self._show_ends(preview)
        titles |= self._show_renames(preview.get("report"))
        self._show_tabs(titles)
        self._show_sheet()

    def _show_ends(self, preview: ImportPreview) -> dict[QWidget, str]:
        self._ends_field.setVisible(offer_imports(self.ends_from, preview))
        missing = preview.get("missing_ends")
        self._lacking_words.setText(left_out_words(missing))
        self._lacking.setVisible(bool(self._lacking_words.text()))
        if not missing:
            return {}
        self.missing_ends.show_ends(missing)
        are_made = all(each["choice"] == "create" for each in missing["listed"])
        return {self.missing_ends: f"{'New' if are_made else 'Missing'} ends  {missing['count']:,}"}

    def _show_renames(self, report: ImportReport | None) -> dict[QWidget, str]:
        renames = report.get("renames", []) if report else []
        cells = [[each["from"], each["to"], place_words(each["file"], each["line"])] for each in renames]
        self.renames.show_cells(("Old name, kept as an alias", "New name", "Row"), cells)
        return {self.renames: f"Renames  {len(renames):,}"} if renames else {}

    def _show_words(self, sort: Sort, words: list[Word]) -> dict[QWidget, str]:
        choices = self._mapping.choices
        table, chosen = (self.kinds, choices.kinds) if sort == "kind" else (self.relations, choices.relations)
        cells = [word_cells(self._session, sort, w, partial(self._choose_word, chosen, w["word"])) for w in words]
        table.show_cells(HEADERS, cells)
        table.setColumnWidth(1, _ROWS_WIDTH)
        return {table: f"{sort.capitalize()}s  {len(words):,}"} if words else {}

    def _show_sheet(self) -> None:
        if not self._sheets:
            return
        sheet = self._sheets[self.sheet.currentIndex()]
        self._encoding_field.setVisible(is_text(Path(sheet["file"])))
        self.encoding.offer(self._mapping.encodings(sheet), self._mapping.encoding(sheet))
        roles = [
            Choice(f"Role of {c['name']}", roles_for(sheet, c), c["role"], partial(self._choose_role, sheet, c["name"]))
            for c in sheet["columns"]
        ]
        self.columns.show_cells([each["name"] for each in sheet["columns"]], [roles, *sheet["samples"]])
