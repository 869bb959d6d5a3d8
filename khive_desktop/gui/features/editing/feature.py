"""The commands that change what is selected, and Undo and Redo."""

from collections.abc import Awaitable, Callable

from khive_desktop.gui.api import editing as api
from khive_desktop.gui.api.core import Core
from khive_desktop.gui.features.editing.editing import Editing
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.shell.slots import FirstStep
from khive_desktop.model.records import shortened
from khive_desktop.model.steps import Step

MOST_ANNOTATED = 1000


def _for_selection(
    name: str,
    title: str,
    run: Callable[[], None],
    *,
    keys: str,
    icon: str,
    when: Callable[[], bool],
    menu: str = "Edit",
) -> Command:
    section = "remove" if name == "delete" else "make"
    return Command(
        f"edit.{name}",
        title,
        run,
        menu,
        section=section,
        keys=(keys,),
        icon=icon,
        enabled=when,
        on_canvas=True,
        in_context=True,
    )


class EditingFeature(Feature):
    pack = "kg"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        editing = Editing(self.session, shell.parent)
        self._editing = editing
        editing.created.connect(shell.requests.follow_record)
        shell.requests.create_entity.connect(editing.create)
        shell.requests.link_records.connect(editing.offer_relations)
        shell.offers.first_steps += [
            FirstStep(
                "Add the sample", "About 150 entities. Undo takes them out.", "graph-outline", editing.add_sample
            ),
            FirstStep("Add an entity", "A person, a paper, an idea…", "plus-circle-outline", editing.create),
        ]

    def commands(self) -> list[Command]:
        edit = self._editing
        view = self.session.view

        def can_link() -> bool:
            return 1 <= len(view.selection) <= 2 and view.has_only_nodes_selected

        def can_annotate() -> bool:
            return 1 <= len(view.selection) <= MOST_ANNOTATED

        def can_tag() -> bool:
            return len(view.selected_nodes) > 0

        def can_delete() -> bool:
            return bool(view.selection)

        return [
            _for_selection("create", "New entity…", edit.create, keys="N", icon="plus", when=lambda: True),
            _for_selection("link", "Link…", edit.link, keys="L", icon="link-variant", when=can_link),
            _for_selection(
                "annotate", "Add a note…", edit.annotate, keys="A", icon="note-plus-outline", when=can_annotate
            ),
            _for_selection("tag", "Tag…", edit.tag, keys="Ctrl+T", icon="tag-outline", when=can_tag, menu="Curate"),
            _for_selection("delete", "Delete", edit.delete, keys="Delete", icon="trash-can-outline", when=can_delete),
            self._replay("undo", api.undo, keys=("Ctrl+Z",), step=lambda: self.session.standing.undo),
            self._replay("redo", api.redo, keys=("Ctrl+Shift+Z", "Ctrl+Y"), step=lambda: self.session.standing.redo),
        ]

    def _replay(
        self,
        name: str,
        replay: Callable[[Core], Awaitable[object]],
        *,
        keys: tuple[str, ...],
        step: Callable[[], Step | None],
    ) -> Command:
        def run() -> None:
            self.session.background.spawn(replay(self.session))

        def subject() -> str:
            return shortened(found.name) if (found := step()) else ""

        def has_step() -> bool:
            return step() is not None

        return Command(
            name,
            name.capitalize(),
            run,
            "Edit",
            section="history",
            keys=keys,
            icon=name,
            enabled=has_step,
            subject=subject,
        )
