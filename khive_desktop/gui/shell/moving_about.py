"""The commands that go between places and panes, split the window, and put panels away."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.kit import keyboard
from khive_desktop.gui.kit.widgets import give_usual_size
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Shell
from khive_desktop.gui.shell.panels import INSPECTOR, SIDEBAR
from khive_desktop.gui.shell.places import Place, Places, Tab


def _go_to_pane(shell: Shell, steps: int) -> None:
    """Round the search line, the sidebar, the places and the inspector, passing over those with nothing to work."""
    panes = [pane for pane in (shell.search, *shell.panels.shown) if keyboard.stops_in(pane)]
    focused: QWidget = shell.parent.window().focusWidget() or shell.places.current
    at = next((position for position, pane in enumerate(panes) if pane.isAncestorOf(focused)), 0)
    pane = panes[(at + steps) % len(panes)]
    keyboard.go_to(pane.front.pane if isinstance(pane, Place) else keyboard.stops_in(pane)[0])


def _toggle_split(places: Places) -> None:
    """The first place goes beside any other, and the next one beside that."""
    if places.is_split:
        places.show_tabs([places.current.front], places.current.front)
    else:
        next(place for place in places.each if place is not places.current).entrance.open(beside=True)


def _reset_window(shell: Shell) -> None:
    give_usual_size(shell.parent.window())
    shell.panels.reset()


def _go(name: str, title: str, run: Callable[[], None], *keys: str) -> Command:
    return Command(name, title, run, "View/Go to", "tabs", keys)


def _tab_command(tab: Tab[Any]) -> Command:
    def run() -> None:
        tab.open()

    title = tab.title if tab.title == tab.place.name else f"{tab.place.name}: {tab.title}"
    return _go(f"tab.{tab.title.lower()}", title, run, *tab.keys.split())


def _beside_command(place: Place) -> Command:
    def run() -> None:
        place.entrance.open(beside=True)

    def is_out_of_sight() -> bool:
        return place not in place.places.shown

    return Command(f"beside.{place.name.lower()}", place.name, run, "View/Open beside", "tabs", enabled=is_out_of_sight)


def _panel_command(shell: Shell, name: str, keys: str) -> Command:
    panels = shell.panels
    return Command(
        f"panel.{name}",
        name.capitalize(),
        lambda: panels.want(name, not panels.is_wanted(name)),
        "View/Panels",
        "tabs",
        (keys,),
        enabled=lambda: name == SIDEBAR or panels.has_room_for_inspector,
        checked=partial(panels.is_wanted, name),
    )


def moving_commands(shell: Shell) -> list[Command]:
    places = shell.places
    trail = shell.session.view.trail
    view = partial(Command, menu="View", section="tabs")
    return [
        view("back", "Back", trail.go_back, keys=("Alt+Left",), icon="arrow-left", enabled=lambda: bool(trail.behind)),
        view(
            "forward",
            "Forward",
            trail.go_forward,
            keys=("Alt+Right",),
            icon="arrow-right",
            enabled=lambda: bool(trail.ahead),
        ),
        *map(_tab_command, places.tabs),
        _go("tabs.next", "Next tab", partial(places.turn, 1), "Ctrl+Tab", "Ctrl+PgDown"),
        _go("tabs.previous", "Previous tab", partial(places.turn, -1), "Ctrl+Shift+Tab", "Ctrl+PgUp"),
        _go("panes.next", "Next pane", partial(_go_to_pane, shell, 1), "F6"),
        _go("panes.previous", "Previous pane", partial(_go_to_pane, shell, -1), "Shift+F6"),
        *map(_beside_command, places.each),
        view(
            "split",
            "Two places side by side",
            partial(_toggle_split, places),
            keys=("Ctrl+\\",),
            checked=lambda: places.is_split,
        ),
        _panel_command(shell, SIDEBAR, "F9"),
        _panel_command(shell, INSPECTOR, "Shift+F9"),
        Command(
            "window.reset", "Reset the window and its panels", partial(_reset_window, shell), "View/Panels", "tabs"
        ),
    ]
