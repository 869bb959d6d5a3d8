"""The sidebar, the tabs and the inspector, side by side. Their widths, and which are put away, are remembered."""

from PySide6.QtWidgets import QSplitter, QWidget

from khive_desktop.host.settings import Settings

SIDEBAR, INSPECTOR = "sidebar", "inspector"
_PLACES = {SIDEBAR: 0, INSPECTOR: 2}
_WIDTHS = [220, 900, 330]


class Panels(QSplitter):
    def __init__(self, settings: Settings) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self._settings = settings
        self._has_room = True
        self.splitterMoved.connect(self._remember_widths)

    @property
    def shown(self) -> list[QWidget]:
        return [pane for pane in map(self.widget, range(self.count())) if pane and pane.isVisible()]

    def is_wanted(self, name: str) -> bool:
        return name not in self._settings.hidden_panes

    def want(self, name: str, is_wanted: bool) -> None:
        others = [each for each in self._settings.hidden_panes if each != name]
        self._settings.hidden_panes = others if is_wanted else [*others, name]
        self.arrange()

    def give_way(self, to_a_wide_tab: bool) -> None:
        self._has_room = not to_a_wide_tab
        self.arrange()

    def reset(self) -> None:
        self._settings.hidden_panes, self._settings.pane_widths = [], []
        self.arrange()

    def arrange(self) -> None:
        for name, place in _PLACES.items():
            if side := self.widget(place):
                side.setHidden(not (self._has_room and self.is_wanted(name)))
        self.setStretchFactor(1, 1)
        self.setSizes(self._widths)

    @property
    def _widths(self) -> list[int]:
        """A width that cannot be right, in a settings file that was edited, gives way to the usual one."""
        kept = self._settings.pane_widths + _WIDTHS[len(self._settings.pane_widths) :]
        return [width if 0 < width < 10_000 else usual for width, usual in zip(kept, _WIDTHS, strict=False)]

    def _remember_widths(self) -> None:
        self._settings.pane_widths = [now or before for now, before in zip(self.sizes(), self._widths, strict=True)]
