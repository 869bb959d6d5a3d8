"""The pages that ask for a passphrase or show a recovery key."""

from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, QTimer
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QCheckBox, QLabel, QLineEdit, QPushButton

from khive_desktop.gui.api.found import Found
from khive_desktop.gui.features.store.start.forms import FormPage
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.file_dialogs import ask_to_save
from khive_desktop.gui.kit.widgets import bind_key, follow_theme, sentence, show_text
from khive_desktop.model.errors import InvalidInput, KhiveError, LostLog
from khive_desktop.system.permissions import keep_private

SUFFIX = ".khive"
STORE_FILES = f"khive stores (*{SUFFIX})"
_WEAK_BELOW = 12
_FOLLOWED = "stays as it is. It is read into a store: one encrypted file on this computer."
# Clipboard managers leave what has it out of their history.
_SECRET_HINT = "x-kde-passwordManagerHint"
# Keeps it out of the clipboard's history, and its cloud.
_WINDOWS_SECRET_HINT = "ExcludeClipboardContentFromMonitorProcessing"
_COPIED_MS = 60_000


def is_weak(passphrase: str) -> bool:
    return 0 < len(passphrase) < _WEAK_BELOW


def add_reveal(line: QLineEdit) -> QAction:
    """Hides what is typed, and adds the eye that shows it. Either way, it is never kept as unsaved typing."""
    reveal = line.addAction(theme.icon("eye-outline"), QLineEdit.ActionPosition.TrailingPosition)
    reveal.setText("Show the passphrase")
    reveal.setToolTip("Show the passphrase (Ctrl+H)")
    bind_key(line, "Ctrl+H", reveal.toggle)
    reveal.setCheckable(True)
    line.setProperty("secret", True)

    def echo() -> None:
        line.setEchoMode(QLineEdit.EchoMode.Normal if reveal.isChecked() else QLineEdit.EchoMode.Password)
        reveal.setIcon(theme.icon("eye-off-outline" if reveal.isChecked() else "eye-outline"))

    reveal.toggled.connect(echo)
    follow_theme(line, echo)
    echo()
    return reveal


def take_key_off_clipboard() -> None:
    clipboard = QGuiApplication.clipboard()
    if clipboard.ownsClipboard() and clipboard.mimeData().hasFormat(_SECRET_HINT):
        clipboard.clear()


class PassphrasePage(FormPage):
    """What the pages for creating and for unlocking share."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.passphrase = self.part(QLineEdit, "passphrase")
        self.remember = self.part(QCheckBox, "remember")
        self.submit = self.part(QPushButton, "submit")
        self.back = self.part(QPushButton, "back")
        self._submit_text = self.submit.text()
        self._reveal = add_reveal(self.passphrase)
        self.setFocusProxy(self.passphrase)
        # A click on one leaves the keyboard in the passphrase, where Enter goes on.
        for box in self.findChildren(QCheckBox):
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def reset(self) -> None:
        self._reveal.setChecked(False)
        # Unlike clear(), this also empties the field's undo history.
        self.passphrase.setText("")
        self.set_busy("")

    def set_keyring(self, why_unavailable: str | None) -> None:
        self.remember.setEnabled(why_unavailable is None)
        show_text(self.part(QLabel, "keyring_note"), sentence(why_unavailable) if why_unavailable else "")

    def set_busy(self, doing: str) -> None:
        self.submit.setText(doing or self._submit_text)
        self.submit.setEnabled(not doing)
        self.back.setEnabled(not doing)
        for refusal in self.findChildren(QLabel):
            if refusal.property("role") == "error":
                show_text(refusal, "")

    def refuse(self, error: KhiveError) -> None:
        self.set_busy("")
        name = error.details.get("field", "path")
        show_text(self.part(QLabel, f"{name}_error"), sentence(error.reason))
        if field := self.findChild(QLineEdit, name):
            field.setFocus()
            field.selectAll()


class CreatePage(PassphrasePage):
    def __init__(self) -> None:
        super().__init__("create_store")
        self.path = self.part(QLineEdit, "path")
        self.repeat = self.part(QLineEdit, "repeat")
        self.source: Found | None = None
        self._proposed = Path()
        self._usual_about = self.part(QLabel, "about").text()
        self.part(QPushButton, "browse").clicked.connect(self._browse)
        self.passphrase.textChanged.connect(self._advise)
        self.path.returnPressed.connect(self.passphrase.setFocus)
        self.passphrase.returnPressed.connect(self.repeat.setFocus)
        self.repeat.returnPressed.connect(self.submit.click)
        self._advise("")
        self.caution("")

    def reset(self) -> None:
        super().reset()
        self.repeat.setText("")

    def propose(self, path: Path, *, was_asked_for: bool, source: Found | None) -> None:
        """`source` is what the store is to follow, once it is open."""
        self.source = source
        self._proposed = path
        self.path.setText(str(path))
        missing = f"{path.name} does not exist yet. Choose a passphrase to create it. " if was_asked_for else ""
        about = f"{source.title} {_FOLLOWED}" if source else missing + self._usual_about
        self.part(QLabel, "about").setText(about)

    def chosen_path(self) -> Path:
        """Raises `InvalidInput` unless the form is ready."""
        typed = self.path.text().strip()
        if not Path(typed).name:
            raise InvalidInput("say which file the store should be", field="path")
        if self.repeat.text() != self.passphrase.text():
            raise InvalidInput("the two passphrases differ", field="repeat")
        # Whatever its ending, or the name that was asked for would still lead nowhere.
        if self.path.text() == str(self._proposed):
            return self._proposed
        return Path(typed if typed.endswith(SUFFIX) else typed + SUFFIX).expanduser()

    def caution(self, text: str) -> None:
        show_text(self.part(QLabel, "synced"), text)

    def _advise(self, passphrase: str) -> None:
        self.part(QLabel, "weak").setVisible(is_weak(passphrase))

    def _browse(self) -> None:
        def take(path: Path) -> None:
            self.path.setText(str(path))

        ask_to_save(self, "Where to keep the store", self.path.text(), STORE_FILES, take, confirm_overwrite=False)


class UnlockPage(PassphrasePage):
    def __init__(self) -> None:
        super().__init__("unlock_store")
        self.store = Path()
        self.read_only = self.part(QCheckBox, "read_only")
        self.restore = self.part(QPushButton, "restore")
        self.without_log = self.part(QPushButton, "without_log")
        self.without_log.hide()
        self.passphrase.returnPressed.connect(self.submit.click)

    def set_busy(self, doing: str) -> None:
        super().set_busy(doing)
        self.without_log.hide()

    def refuse(self, error: KhiveError) -> None:
        super().refuse(error)
        self.without_log.setVisible(isinstance(error, LostLog) and error.details["store"] == str(self.store.resolve()))

    def ask_for(self, store: Path, *, read_only: bool) -> None:
        self.store = store
        self.read_only.setChecked(read_only)
        self.read_only.setEnabled(True)
        show_text(self.part(QLabel, "read_only_note"), "")
        self.remember.setChecked(False)
        self.part(QLabel, "title").setText(f"Unlock {store.stem}")
        self.part(QLabel, "place").setText(str(store))
        self.tell("")

    def tell(self, note: str) -> None:
        show_text(self.part(QLabel, "note"), note)

    def offer_only_reading(self) -> None:
        self.read_only.setChecked(True)
        self.read_only.setEnabled(False)
        note = "This file or its folder cannot be written to. You can look at the store, but not change it."
        show_text(self.part(QLabel, "read_only_note"), note)


class RecoveryPage(FormPage):
    def __init__(self, *, is_centred: bool = True) -> None:
        super().__init__("recovery_key", is_centred=is_centred)
        self.key = self.part(QLabel, "key")
        self.proceed = self.part(QPushButton, "proceed")
        self.saved = self.part(QCheckBox, "saved")
        self._outcome = self.part(QLabel, "outcome")
        self.saved.toggled.connect(self.proceed.setEnabled)
        self.part(QPushButton, "copy").clicked.connect(self._copy)
        self.part(QPushButton, "save").clicked.connect(self._ask_where)
        self.setFocusProxy(self.saved)

    def show_key(self, recovery_key: str, caution: str = "", *, news: str = "") -> None:
        """With `news` of how it came to be, the key takes the place of an earlier one."""
        self.part(QLabel, "title").setText("Save your new recovery key" if news else "Save your recovery key")
        show_text(self.part(QLabel, "news"), news)
        show_text(self.part(QLabel, "caution"), caution)
        groups = recovery_key.split("-")
        self.key.setText("-".join(groups[:4]) + "\n" + "-".join(groups[4:]))
        self._outcome.clear()
        self.saved.setChecked(False)

    def reset(self) -> None:
        self.key.clear()

    def _text(self) -> str:
        return self.key.text().replace("\n", "-")

    def _copy(self) -> None:
        copied = QMimeData()
        copied.setText(self._text())
        copied.setData(_SECRET_HINT, b"secret")
        copied.setData(_WINDOWS_SECRET_HINT, b"1")
        QGuiApplication.clipboard().setMimeData(copied)
        QTimer.singleShot(_COPIED_MS, take_key_off_clipboard)
        self._outcome.setText("Copied. The clipboard holds it for a minute.")

    def _ask_where(self) -> None:
        ask_to_save(self, "Save the recovery key", "khive recovery key.txt", "Text (*.txt)", self._save)

    def _save(self, path: Path) -> None:
        try:
            path.touch(0o600)
            keep_private(path)
            path.write_text(self._text() + "\n", "utf-8")
        except OSError as error:
            self._outcome.setText(f"Not saved: {error.strerror}.")
        else:
            self._outcome.setText(f"Saved as {path.name}.")
