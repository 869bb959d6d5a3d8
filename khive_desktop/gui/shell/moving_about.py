"""The commands that go between tabs and panes, and that put panels away."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from khive_desktop.gui.kit import keyboard
from khive_desktop.gui.kit.widgets import give_usual_size
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.panels import INSPECTOR, SIDEBAR

if TYPE_CHECKING:
    from khive_desktop.gui.shell.workbench import Workbench


def _go_to_pane(bench: Workbench, steps: int) -> None:
    """Round the search line, the sidebar, the tab and the inspector, passing over those with nothing to work."""
    panes = [pane for pane in (bench.search, *bench.panels.shown) if keyboard.stops_in(pane)]
    focused = bench.window().focusWidget() or bench.tabs
    at = next((place for place, pane in enumerate(panes) if pane.isAncestorOf(focused)), 0)
    pane = panes[(at + steps) % len(panes)]
    starts = {bench.tabs: bench.tabs.shown.pane, bench.panels.widget(0): bench.views_panel.list}
    keyboard.go_to(starts.get(pane) or keyboard.stops_in(pane)[0])


def _toggle_panel(bench: Workbench, name: str) -> None:
    focused = bench.window().focusWidget()
    bench.panels.want(name, not bench.panels.is_wanted(name))
    if focused and not focused.isVisible():
        bench.focus_tab()


def _reset_window(bench: Workbench) -> None:
    give_usual_size(bench.window())
    bench.panels.reset()


def moving_commands(bench: Workbench) -> list[Command]:
    def go(name: str, title: str, run: Callable[[], None], *keys: str) -> Command:
        return Command(name, title, run, "View/Go to", "tabs", keys)

    def tab(place: int, title: str) -> Command:
        keys = [f"Ctrl+{digit}" for digit in "1234567890"[place : place + 1]]
        return go(f"tab.{title.lower()}", title, partial(bench.show_tab, place), *keys)

    def panel(name: str, keys: str) -> Command:
        run, checked = partial(_toggle_panel, bench, name), partial(bench.panels.is_wanted, name)
        shown = Command(f"panel.{name}", name.capitalize(), run, "View/Panels", "tabs", (keys,), checked=checked)
        return replace(shown, enabled=lambda: not bench.tabs.shown.wide)

    return [
        *(tab(place, each.title) for place, each in enumerate(bench.tabs.each)),
        go("tabs.next", "Next tab", partial(bench.tabs.turn, 1), "Ctrl+Tab", "Ctrl+PgDown"),
        go("tabs.previous", "Previous tab", partial(bench.tabs.turn, -1), "Ctrl+Shift+Tab", "Ctrl+PgUp"),
        go("panes.next", "Next pane", partial(_go_to_pane, bench, 1), "F6"),
        go("panes.previous", "Previous pane", partial(_go_to_pane, bench, -1), "Shift+F6"),
        panel(SIDEBAR, "F9"),
        panel(INSPECTOR, "Shift+F9"),
        Command(
            "window.reset", "Reset the window and its panels", partial(_reset_window, bench), "View/Panels", "tabs"
        ),
    ]
