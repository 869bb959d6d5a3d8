"""Keeps the open view in the store as it changes, and switches between the overview and the named views."""

import asyncio
from collections.abc import Callable

from khive_desktop.gui.state.arrangement import LEFT_OUT
from khive_desktop.gui.state.events import Event
from khive_desktop.gui.state.filters import Filters
from khive_desktop.gui.state.session import Session
from khive_desktop.model.graph import ViewState
from khive_desktop.model.records import View
from khive_desktop.model.steps import Author
from khive_desktop.store import arrays, browsing, preferences
from khive_desktop.store.arrays import OVERVIEW
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import VIEWS
from khive_desktop.store.transaction import Transaction

_OPEN_VIEW, _FOLLOWED = "open_view", "followed_merges"
_QUIET_SECONDS = 1.0


class SavedViews:
    """`current` is the open view's seq. While `is_unsettled()`, positions are on their way and are not saved."""

    def __init__(self, session: Session) -> None:
        self.current = OVERVIEW
        self.switched = Event()
        self.is_unsettled: Callable[[], bool] = lambda: False
        self._session, self._view = session, session.view
        self._unsaved = False
        self._followed: set[int] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._switching = asyncio.Lock()

    @property
    def named(self) -> View | None:
        return next((view for view in self._session.standing.views if view.seq == self.current), None)

    async def load(self) -> None:
        def read(reader: Reader) -> tuple[int, ViewState | None]:
            seq = preferences.read_preference(reader, _OPEN_VIEW) or OVERVIEW
            seq = seq if reader.records(VIEWS, [seq]) else OVERVIEW
            return seq, arrays.read_view_state(reader, seq)

        self.current, state = await self._session.read(read)
        self._restore(state)
        self._view.state_changed.subscribe(self._touched)
        self._session.changed.subscribe(self._leave_if_deleted)
        self._session.changed.subscribe(self._follow_merges)

    async def open(self, seq: int) -> None:
        """Opening the view that is open returns to it from a focus."""
        async with self._switching:
            if seq == self.current != OVERVIEW:
                self._view.go_home()
                self._follow_merges()
            elif seq != self.current:
                state = await self._session.read(lambda reader: arrays.read_view_state(reader, seq))
                saving = self.save()
                self._enter(seq, state)
                await saving

    async def save_as(self, name: str) -> None:
        """What was narrowed down from the overview moves to the new view, and the overview is whole again."""
        made = await self._session.do("desktop.name_view", name=name)
        seq = next(view.seq for view in self._session.standing.views if view.id == made["id"])
        self._view.fix_members()
        state = self._state(at_home=False)
        if self.current == OVERVIEW:
            self._view.set_filters(Filters())
            self._view.show_everything()
        saving = self.save()
        self._enter(seq, state)
        await saving
        await self.save()

    def _enter(self, seq: int, state: ViewState | None) -> None:
        self.current = seq
        self._restore(state)
        self.switched.emit()

    def _restore(self, state: ViewState | None) -> None:
        self._view.restore(state)
        self._followed = set(state.settings.get(_FOLLOWED, ())) if state else set()
        self._follow_merges()

    def _state(self, *, at_home: bool) -> ViewState:
        state = self._view.state(at_home=at_home)
        state.settings[_FOLLOWED] = sorted(self._followed)
        return state

    def _follow_merges(self) -> None:
        """A survivor that was not in the view takes the place of a member that was merged into it, once."""
        arrangement = self._view.arrangement
        departed = arrangement.departed
        members = set(departed.seq[departed.placed & ~departed.has(LEFT_OUT)].tolist())
        self._followed &= members
        if members - self._followed and not self._view.shows_everything:
            self._session.background.latest(self, self._admit_survivors(sorted(members - self._followed)))

    async def _admit_survivors(self, gone: list[int]) -> None:
        view, arrangement = self._view, self._view.arrangement
        survivors = await self._session.read(lambda reader: browsing.survivors_of(reader, gone))
        if view.arrangement is not arrangement:
            return
        self._followed |= set(gone)
        place_of = dict(zip(arrangement.departed.seq.tolist(), arrangement.departed.xy.tolist(), strict=True))
        for seq, survivor in survivors.items():
            if seq in place_of and (view.nodes_named([survivor]) & view.places.has(LEFT_OUT)).any():
                view.place(survivor, (place_of[seq][0], place_of[seq][1]))

    def _leave_if_deleted(self) -> None:
        if self.current != OVERVIEW and self.named is None:
            self._session.background.spawn(self.open(OVERVIEW))

    def _touched(self) -> None:
        self._unsaved = True
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_QUIET_SECONDS, self._went_quiet)

    def _went_quiet(self) -> None:
        if self.is_unsettled():
            self._touched()
        else:
            self._session.background.spawn(self.save())

    def save(self) -> asyncio.Future[None]:
        """Takes the state as it is now; the write follows."""
        if self._timer:
            self._timer.cancel()
        seq, is_due = self.current, self._unsaved and not self.is_unsettled()
        # A named view keeps its own members while the user looks elsewhere.
        state = self._state(at_home=seq != OVERVIEW) if is_due else None
        self._unsaved = False

        def write(tx: Transaction) -> None:
            preferences.write_preference(tx, _OPEN_VIEW, seq)
            if state:
                arrays.write_view_state(tx, seq, state)

        store = self._session.store
        return asyncio.shield(asyncio.sleep(0) if store.read_only else store.write(Author("view"), write))
