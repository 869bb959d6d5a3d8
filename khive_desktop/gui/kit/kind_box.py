"""A drop-down list of kinds, each with its mark."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox

from khive_desktop.gui.kit import theme


def kind_box(kinds: Sequence[str], chosen: str, *, of_notes: bool = False) -> QComboBox:
    box = QComboBox()
    for kind in kinds:
        box.addItem(theme.kind_icon(kind, is_note=of_notes), kind)
    box.setCurrentText(chosen)
    return box
