"""What can be done with communities, which are given by their numbers."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.kit.dialog import LineDialog
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.communities import known_titles
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.graph import Mask
from khive_desktop.model.records import counted
from khive_desktop.model.substrate import Substrate

_LONGEST_NAME = 80


class Communities:
    """`run` runs a command of the window, by its id."""

    def __init__(self, session: Session, parent: QWidget, run: Callable[[str], object]) -> None:
        self._session = session
        self._view = session.view
        self._parent = parent
        self._run = run

    def selected(self) -> list[int]:
        """Those of the selected nodes."""
        numbers = self._view.places.community[self._view.nodes_named(self._view.selected_nodes)]
        return [*np.unique(numbers[numbers >= 0]).tolist()]

    def has_selected(self) -> bool:
        """By the first of the selection, since every click asks this."""
        view = self._view
        rows = view.graph.nodes.locate(view.selected[:1])
        return bool((view.places.community[rows[rows >= 0]] >= 0).any())

    def is_one_selected(self) -> bool:
        """Whether the selection is all that is drawn of one community, as after a click on its region's name."""
        numbers, scene = self.selected(), self._view.scene
        return len(numbers) == 1 and bool(np.isin(scene.seq[scene.members_of(numbers[0])], self._view.selected).all())

    def select(self, numbers: Collection[int]) -> None:
        view = self._view
        view.fold(view.arrangement.folded.difference(numbers))
        members = self._members(numbers)
        shown = members & view.shown
        view.select(view.places.seq[shown if shown.any() else members])

    async def tabulate(self, numbers: Collection[int]) -> None:
        """As a filter, which the Map obeys too."""
        view = self._view
        titles = await self._session.measures.community_titles()
        await self._session.columns.load([keys.COMMUNITY])
        kept = frozenset(titles[number] for number in numbers if number in titles)
        with view.trail.one_step():
            view.select([])
            view.fold(view.arrangement.folded.difference(numbers))
            view.set_filters(view.filters.with_column(keys.COMMUNITY, kept=kept, hidden=frozenset()))
            view.set_table(replace(view.table, sheet=Substrate.ENTITY))
            self._run("tab.table")

    def ask_to_rename(self, number: int, parent: QWidget | None = None) -> None:
        view = self._view

        async def rename(typed: str) -> None:
            name = " ".join(typed.split())
            titles = await self._session.measures.community_titles()
            if len(name) > _LONGEST_NAME:
                raise InvalidInput(f"a community's name has at most {_LONGEST_NAME} characters", field="name")
            if any(title == name for other, title in titles.items() if other != number):
                raise InvalidInput("another community has that name", field="name")
            # A member's name is never copied into the view, where it would outlast an erasure.
            if name != titles.get(number):
                view.name_community(number, name)

        title = known_titles(view.mapped, view.arrangement).get(number, "")
        prompt = "Name, or nothing for that of a leading member"
        LineDialog(parent or self._parent, "Rename the community", "Rename", prompt, title, rename).open()

    def toggle_fold(self, numbers: Collection[int]) -> None:
        view = self._view
        folded = view.arrangement.folded
        view.trail.mark()
        if folded.issuperset(numbers):
            view.fold(folded.difference(numbers))
            return
        view.fold(folded.union(numbers))
        view.select([])
        members = counted(int((self._members(numbers) & view.shown).sum()), "entity")
        self._session.say(f"Folded {members} into {counted(len(numbers), 'node')}. A double click unfolds one.")

    def toggle_all(self) -> None:
        view = self._view
        numbers = view.places.community[view.shown]
        self.toggle_fold(view.arrangement.folded or np.unique(numbers[numbers >= 0]).tolist())

    def _members(self, numbers: Collection[int]) -> Mask:
        view = self._view
        return np.isin(view.places.community, [*numbers]) & ~view.graph.nodes.is_note
