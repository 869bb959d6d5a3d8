"""The commands of an open store."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.moving_about import moving_commands
from khive_desktop.model.records import shortened
from khive_desktop.model.steps import Step

if TYPE_CHECKING:
    from khive_desktop.gui.shell.workbench import Workbench


def editing_commands(bench: Workbench) -> list[Command]:
    """Those that act on the selection. The canvas and the table both offer them."""
    edit, view = bench.editing, bench.session.view

    def declare(
        name: str, title: str, run: Callable[[], None], keys: str, icon: str, when: Callable[[], object], menu: str
    ) -> Command:
        section = "remove" if name == "delete" else "make"
        shown = Command(f"edit.{name}", title, run, menu, section, (keys,), icon, lambda: bool(when()))
        return replace(shown, on_canvas=True, in_context=True)

    def one_node() -> bool:
        return len(view.selection) == 1 and edit.only_nodes_selected

    return [
        declare("create", "New entity…", edit.create, "N", "plus", lambda: True, "Edit"),
        declare("link", "Link…", edit.link, "L", "link-variant", lambda: edit.can_link, "Edit"),
        declare("annotate", "Add a note…", edit.annotate, "A", "note-plus-outline", lambda: edit.can_annotate, "Edit"),
        declare("rename", "Rename", bench.rename, "F2", "pencil-outline", one_node, "Edit"),
        declare("tag", "Tag…", edit.tag, "Ctrl+T", "tag-outline", lambda: edit.any_node_selected, "Curate"),
        declare("merge", "Merge…", edit.merge, "M", "call-merge", lambda: edit.can_merge, "Curate"),
        declare("delete", "Delete", edit.delete, "Delete", "trash-can-outline", lambda: view.selection, "Edit"),
    ]


def window_commands(bench: Workbench) -> list[Command]:
    session, edit, panel = bench.session, bench.editing, bench.views_panel

    def replay(verb: str, keys: tuple[str, ...], step: Callable[[], Step | None]) -> Command:
        def run() -> None:
            session.background.spawn(session.do(f"desktop.{verb}"))

        def subject() -> str:
            return shortened(found.name) if (found := step()) else ""

        shown = Command(verb, verb.capitalize(), run, "Edit", "history", keys, verb, lambda: step() is not None)
        return replace(shown, subject=subject)

    def is_named() -> bool:
        return bench.views.named is not None

    def search() -> None:
        bench.search.begin()

    return [
        Command("import", "Import…", edit.ask_to_import, "File", "transfer", ("Ctrl+I",), "import"),
        Command("import.folder", "Import a folder…", bench.ask_to_import_folder, "File", "transfer", icon="import"),
        Command("export", "Export…", edit.ask_to_export, "File", "transfer", ("Ctrl+E",), "export"),
        replay("undo", ("Ctrl+Z",), lambda: session.standing.undo),
        replay("redo", ("Ctrl+Shift+Z", "Ctrl+Y"), lambda: session.standing.redo),
        Command("search", "Search or run a command", search, "Edit", "find", ("Ctrl+K", "Ctrl+F"), "magnify"),
        *moving_commands(bench),
        Command("view.save", "Save view as…", panel.ask_to_save, "View", "views", ("Ctrl+S",), "bookmark-plus-outline"),
        Command("view.rename", "Rename view…", panel.ask_to_rename, "View", "views", enabled=is_named),
        Command("view.delete", "Delete view", panel.delete_open_view, "View", "views", enabled=is_named),
    ]


def canvas_commands(bench: Workbench) -> list[Command]:
    """The canvas's own commands, which bring it to the front when they are run from a menu or the palette."""

    def run(command: Command) -> None:
        bench.show_tab(0)
        command.run()

    return [replace(command, run=partial(run, command)) for command in bench.graph.commands()]
