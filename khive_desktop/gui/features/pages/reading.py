"""Which page is open: it goes with the selection, and is part of each stop on the way back."""

import asyncio
from collections.abc import Callable

from khive_desktop.gui.api import pages
from khive_desktop.gui.features.pages.pane import PagePane
from khive_desktop.gui.features.pages.passage import Passage
from khive_desktop.gui.shell.places import Tab
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.trail import Return


class Reading:
    """`bring_into_sight` is given the seq of each page that the user opens."""

    def __init__(self, session: Session, tab: Tab[PagePane], bring_into_sight: Callable[[int], object]) -> None:
        self._session = session
        self._view = session.view
        self._tab = tab
        self._bring_into_sight = bring_into_sight
        #: As it was before the change that is being heard of.
        self._selection = self._view.selection
        self._has_act_made_stop = False
        #: The page to show if nothing else has been by the time that Pages is first in sight.
        self._last_read = 0
        #: Where the last search led, with the words that it found there.
        self._found = Passage()
        self._view.trail.take_along(self._remember)
        self._view.selection_changed.connect(self._selection_changed)
        tab.place.places.changed.connect(self._places_changed)
        session.background.spawn(self._recall())

    def open(self, passage: Passage) -> None:
        """It gets the keyboard. A page that exists opens beside where the user is, and a new one in that place."""
        if self._is_all_in_sight(passage):
            self._turn_to(passage)
            self._give_keyboard(passage)
            return
        with self._view.trail.one_step():
            self._turn_to(passage)
            self._view.select([] if passage.seq is None else [passage.seq])
            self._give_keyboard(passage)
            if passage.seq is not None:
                self._bring_into_sight(passage.seq)

    def open_found(self, seq: int, words: str) -> bool:
        """Says whether it has shown what a search found, which it does if that is a page and Pages is in sight."""
        self._found = Passage(seq, sought=words)
        is_taken = self._tab.is_shown and self._session.graph.has_page(seq)
        if is_taken:
            self.open(Passage(seq))
        return is_taken

    def _is_all_in_sight(self, passage: Passage) -> bool:
        """Then opening it leaves nothing to go back to."""
        is_selected = self._view.selection == (passage.seq,)
        return is_selected and self._tab.is_shown and self._tab.pane.is_at(passage) and passage.anchor is None

    def _give_keyboard(self, passage: Passage) -> None:
        """The list keeps it, so that its arrow keys go on working."""
        is_new = passage.seq is None
        if is_new or not self._tab.pane.tree.hasFocus():
            self._tab.open(beside=not is_new)

    def _turn_to(self, passage: Passage) -> None:
        if passage.seq == self._found.seq:
            passage.sought = self._found.sought
        self._found = Passage()
        self._last_read = 0
        self._tab.pane.turn_to(passage)

    def _selected_page(self) -> Passage | None:
        """If Pages is in sight and should turn to it."""
        selection = self._view.selection
        if self._view.trail.is_retracing or not self._tab.is_shown or len(selection) != 1:
            return None
        passage = Passage(selection[0])
        return passage if self._session.graph.has_page(selection[0]) and not self._tab.pane.is_at(passage) else None

    def _selection_changed(self) -> None:
        if passage := self._selected_page():
            if not self._has_act_made_stop:
                self._view.trail.mark()
            self._turn_to(passage)
        self._selection = self._view.selection

    def _places_changed(self) -> None:
        if passage := self._selected_page():
            self._turn_to(passage)
        elif self._tab.is_shown and self._session.graph.has_page(self._last_read):
            self._turn_to(Passage(self._last_read))

    async def _recall(self) -> None:
        seq = await pages.last_read(self._session)
        if not self._tab.built:
            self._last_read = seq

    def _remember(self) -> Return:
        if not self._tab.is_shown:
            return lambda: None
        # One act is all that happens before the loop's next turn.
        self._has_act_made_stop = True
        asyncio.get_running_loop().call_soon(self._end_act)
        passage = self._tab.pane.passage()
        selection = self._selection

        def go_back() -> None:
            self._view.select(selection)
            self._tab.pane.turn_to(passage)

        return go_back

    def _end_act(self) -> None:
        self._has_act_made_stop = False
