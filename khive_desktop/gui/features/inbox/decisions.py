"""The buttons under whatever waits for a decision. Their order and keys are the same in each tab of the Inbox."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, bind_key, button, holder, icon_button, label, popup_menu, row

_GAP = GAP_M - 2


class Decision(NamedTuple):
    """`keys` are besides the one that all tabs share."""

    title: str
    act: Callable[[], object]
    keys: tuple[str, ...] = ()


class DecisionBar(QWidget):
    """Its keys work anywhere in `pane`. Where it is narrow, the `rare` decisions go into a menu.

    `deciding` fires before each, so that the list can take the keyboard, and have it back after a dialog.
    """

    deciding = Signal()

    def __init__(
        self,
        pane: QWidget,
        *,
        accept: Decision,
        dismiss: Decision,
        skip: Decision,
        edit: Decision,
        rare: Sequence[Decision] = (),
    ) -> None:
        super().__init__()
        self._pane = pane
        #: A rare decision that is the one to accept just now. It is hidden, and its key presses `accept`.
        self.same_as_accept: QPushButton | None = None
        self.accept = self._button(accept, "A", role="primary")
        self.dismiss = self._button(dismiss, "R")
        self.skip = self._button(skip, "S")
        self.edit = self._button(edit, "E")
        self.rare = [self._button(decision) for decision in rare]
        self.more = icon_button("More decisions", "dots-horizontal", self._show_menu)
        self._common = row(self.accept, self.dismiss, self.skip, self.edit, gap=_GAP)
        self._rare = holder(row(*self.rare, gap=_GAP))
        self._hint = label(role="muted")
        self.setLayout(row(self._common, self._rare, self.more, STRETCH, self._hint, gap=_GAP))
        self.setContentsMargins(GAP_L - GAP_S, GAP_M, GAP_L - GAP_S, GAP_M)
        self.setProperty("role", "bottom")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest, QEvent.Type.Show):
            self.fit()
        return super().event(event)

    def _button(self, decision: Decision, *shared_keys: str, role: str = "") -> QPushButton:
        def decide() -> None:
            self.deciding.emit()
            decision.act()

        made = button(decision.title, decide, role)
        all_keys = (*shared_keys, *decision.keys)
        made.setToolTip(f"Key: {' or '.join(all_keys)}" if all_keys else "")
        made.setProperty("keys", all_keys[0] if all_keys else "")
        for keys in all_keys:
            title = decision.title.removesuffix("…")
            bind_key(self._pane, keys, partial(self._press, made), title, within=True).setAutoRepeat(False)
        return made

    def _press(self, pressed: QPushButton) -> None:
        pressed = self.accept if pressed is self.same_as_accept else pressed
        if self.isVisible() and not pressed.isHidden():
            pressed.click()

    def fit(self) -> None:
        """Call it after showing or hiding a rare decision."""
        offered = [each for each in self.rare if not each.isHidden()]
        room = self.contentsRect().width() - self._common.sizeHint().width()
        rare_width = sum(each.sizeHint().width() + _GAP for each in offered)
        is_folded = bool(offered) and rare_width > room
        self._rare.setVisible(bool(offered) and not is_folded)
        self.more.setVisible(is_folded)
        room -= self.more.sizeHint().width() if is_folded else rare_width
        shown = (each for each in (self.accept, self.dismiss, self.skip, self.edit) if not each.isHidden())
        self._hint.setText(" · ".join(f"{each.property('keys')}: {each.text().removesuffix('…')}" for each in shown))
        self._hint.setVisible(room >= self._hint.sizeHint().width() + GAP_L)

    def _show_menu(self) -> None:
        menu = popup_menu(self)
        for each in self.rare:
            if not each.isHidden():
                action = menu.addAction(f"{each.text()}\t{each.property('keys')}", each.click)
                action.setEnabled(each.isEnabled())
        menu.popup(self.more.mapToGlobal(self.more.rect().bottomLeft()))
