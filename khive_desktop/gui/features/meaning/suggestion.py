"""The part of the status bar that suggests the multilingual model, when much of the text is not in English."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.api import meaning
from khive_desktop.gui.kit.widgets import button, icon_button, row
from khive_desktop.gui.state.session import Session

_GROWTH_BETWEEN_LOOKS = 1.1


class Suggestion(QWidget):
    def __init__(self, session: Session, offer: Callable[[], object]) -> None:
        super().__init__()
        self.is_made = False
        self._session = session
        self._size_seen = 0
        accept = button("Search in your languages…", offer, "link")
        accept.setToolTip("Much of your text is not in English. Another model finds it by its meaning.")
        self.setLayout(row(accept, icon_button("Keep the English model", "close", self._decline), gap=0))
        self.hide()
        session.changed.connect(self._look_if_grown)
        self._look_if_grown()

    def withdraw(self) -> None:
        self.is_made = False
        self.hide()

    def _decline(self) -> None:
        self.withdraw()
        self._session.background.spawn(meaning.use_model(self._session, meaning.ENGLISH))

    def _look_if_grown(self) -> None:
        if (size := len(self._session.graph.nodes)) > _GROWTH_BETWEEN_LOOKS * self._size_seen:
            self._size_seen = size
            self._session.background.again(self, self._look)

    async def _look(self) -> None:
        self.is_made = await meaning.suggests_multilingual(self._session)
        self.setVisible(self.is_made)
