"""The menu of a column's heading."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from khive_desktop.gui.api import properties
from khive_desktop.gui.features.library.table.pane import TablePane
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.value_cells import add_type_menu
from khive_desktop.gui.kit.widgets import popup_menu, without_mnemonics
from khive_desktop.gui.shell.feature import Shell
from khive_desktop.gui.state.columns import keys
from khive_desktop.model.columns import FIELDS
from khive_desktop.model.property_types import PropertyType


def open_column_menu(shell: Shell, pane: TablePane, place: int, at: QPoint) -> None:
    field = pane.model.sheet.fields[place]
    menu = popup_menu(pane)
    _add(menu, "Filter…", "filter-outline", partial(pane.filter_by, place))
    _add_sorts(menu, pane, field.key)
    _add_groups(menu, pane, field.key)
    menu.addSeparator()
    if (name := keys.property_named(field.key)) is not None and not shell.session.is_read_only:

        def set_type(type_: PropertyType | None) -> None:
            shell.session.background.spawn(properties.set_type(shell.session, name, type_))

        prop = pane.model.property_of(field)._replace(is_set=name in shell.session.standing.property_types)
        add_type_menu(menu, prop, set_type)
    add_column_commands(shell, pane, menu, field.key)
    menu.addSeparator()
    _add_placing(menu, pane, field.key, place)
    menu.popup(at)


def add_column_commands(shell: Shell, pane: TablePane, menu: QMenu, key: str) -> None:
    """Those of other features, which ask the table which column is meant."""
    pane.mean_column(key)
    is_stored = keys.property_named(key) is not None or keys.plain(key) in FIELDS
    offered = shell.offers.column_commands if is_stored else ["bulk.kind"] if key == keys.KIND else []
    for command in filter(None, map(shell.commands.find, offered)):
        if command.enabled():
            _add(menu, without_mnemonics(command.title), command.icon, partial(shell.commands.run, command.id))


def _add(menu: QMenu, title: str, icon: str | None, act: Callable[[], object]) -> None:
    action = menu.addAction(title, act)
    if icon:
        action.setIcon(theme.icon(icon))


def _add_sorts(menu: QMenu, pane: TablePane, key: str) -> None:
    sort = partial(pane.arranger.sort, key)
    sorted_by = [each.key for each in pane.arranger.layout.sorts]
    _add(menu, "Sort up", "arrow-up", partial(sort, descending=False))
    _add(menu, "Sort down", "arrow-down", partial(sort, descending=True))
    if sorted_by not in ([], [key]):
        _add(menu, "Then sort up", None, partial(sort, descending=False, adding=True))
        _add(menu, "Then sort down", None, partial(sort, descending=True, adding=True))
    if key in sorted_by:
        _add(menu, "Stop sorting by this", None, partial(pane.arranger.unsort, key))


def _add_groups(menu: QMenu, pane: TablePane, key: str) -> None:
    group = pane.arranger.layout.group
    if key != group:
        _add(menu, "Group by this", "format-list-group", partial(pane.arranger.group, key))
    if group:
        _add(menu, "Unfold all groups" if pane.folding.of_all else "Fold all groups", None, pane.fold_all)
        _add(menu, "Stop grouping", None, partial(pane.arranger.group, ""))


def _add_placing(menu: QMenu, pane: TablePane, key: str, place: int) -> None:
    count = len(pane.model.sheet.fields)
    if place > 0:
        _add(menu, "Move left", None, partial(pane.arranger.move, key, place - 1))
    if place < count - 1:
        _add(menu, "Move right", None, partial(pane.arranger.move, key, place + 1))
    if count > 1:
        _add(menu, "Hide", "eye-off-outline", partial(pane.arranger.hide, key))
    _add(menu, "Columns…", "view-column-outline", pane.choose_columns)
