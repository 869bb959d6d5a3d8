"""The dialogs of pages: allowing a folder to be edited, a new file, and an export."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QLineEdit, QRadioButton, QWidget

from khive_desktop.gui.api import page_files
from khive_desktop.gui.api.page_files import Shelf
from khive_desktop.gui.api.pages import StoredPage
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.file_dialogs import ask_to_save
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import column, label, show_text
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import counted, shortened

_MOST_MISSING = 5


class AllowEditingDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, page: StoredPage) -> None:
        super().__init__(parent, f"Edit the files of {shortened(Path(page.root).name)} here?", "Allow editing")
        self._session = session
        self._page = page
        self.body.addWidget(label(page.root, "muted", wrap=True, selectable=True))
        warning = (
            "These files are not encrypted. What you type or paste into them is saved in that folder, in the clear."
        )
        self.body.addWidget(label(warning, "caution", wrap=True))
        promises = (
            "Only your own edits are written, never an agent's, and a change made in another program is not "
            "overwritten. You can stop this at any time, in the page's menu."
        )
        self.body.addWidget(label(promises, wrap=True))

    async def submit(self) -> bool:
        await page_files.allow_editing(self._session, self._page.folder_id, allow=True)
        return True


class NewPageDialog(Dialog):
    """`made` is given the new page's seq and the id of its note."""

    reopened_by = "page.new_file"

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        shelves: list[Shelf],
        near: Shelf,
        name: str,
        made: Callable[[int, str], object],
    ) -> None:
        super().__init__(parent, "New page", "Create")
        self._session = session
        self._shelves = shelves
        self._made = made
        self.name = QLineEdit(name)
        self.where = QComboBox()
        self.where.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.where.addItems([*(shelf.title for shelf in shelves), "The store"])
        self._fate = label(role="muted", wrap=True)
        self.body.addLayout(self.field("Name", self.name, "name"))
        self.body.addLayout(self.field("Where", self.where, "within"))
        self.body.addWidget(self._fate)
        self.where.setCurrentIndex(next((place for place, each in enumerate(shelves) if each[:2] == near[:2]), 0))
        self.where.currentIndexChanged.connect(self._explain)
        self._explain()
        self.name.setFocus()

    @property
    def _shelf(self) -> Shelf | None:
        place = self.where.currentIndex()
        return self._shelves[place] if place < len(self._shelves) else None

    def _explain(self) -> None:
        how = "" if self._shelves else " No folder may be edited yet: open one of its pages, and choose Edit."
        show_text(self._fate, "It is a file there, and is not encrypted." if self._shelf else f"It is encrypted.{how}")

    async def submit(self) -> bool:
        made = await page_files.make(self._session, self._shelf, self.name.text())
        self.accepted.connect(lambda: self._made(*made))
        return True


class ExportPageDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, page: StoredPage, title: str) -> None:
        super().__init__(parent, f"Export “{shortened(title)}”", "Export…")
        self._session = session
        self._page = page
        self._name = re.sub(r'[\\/:*?"<>|]', " ", shortened(title, 80)).strip(". ") or "page"
        self.html = QRadioButton("Web page (.html)")
        self.markdown = QRadioButton("Markdown and BibTeX (.md)")
        self.html.setChecked(True)
        for choice, use in (
            (self.html, "One file to read, send or print, with author-date citations and a list of references."),
            (self.markdown, "For pandoc, which makes Word, LaTeX or PDF of it in any journal's style."),
        ):
            self.body.addLayout(column(choice, label(use, "muted", wrap=True), gap=GAP_S))
        self.body.addWidget(label("Only the papers that it cites are included. An export is not encrypted.", wrap=True))
        self.html.setFocus()

    async def submit(self) -> bool:
        suffix, kind = (".html", "Web page") if self.html.isChecked() else (".md", "Markdown")
        ask_to_save(self, "Export the page", self._name + suffix, f"{kind} (*{suffix})", self._chosen)
        return False

    def _chosen(self, path: Path) -> None:
        self.background.spawn(self._export(path))

    async def _export(self, path: Path) -> None:
        references, missing = await page_files.export(self._session, self._page, path)
        more = f" and {len(missing) - _MOST_MISSING} more" * (len(missing) > _MOST_MISSING)
        lacking = f". Not found: {', '.join(missing[:_MOST_MISSING])}{more}" if missing else ""
        self._session.say(f"Exported {path.name}, with {counted(references, 'reference')}{lacking}")
        self.accept()
