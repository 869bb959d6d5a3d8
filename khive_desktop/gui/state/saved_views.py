"""Keeps the open view in the store as it changes, and switches between the overview and the named views."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from weakref import WeakValueDictionary

from psygnal import Signal

from khive_desktop.gui.api import views
from khive_desktop.gui.api.views import OVERVIEW
from khive_desktop.gui.state.arrangement import LEFT_OUT
from khive_desktop.gui.state.columns.conditions import ColumnFilter
from khive_desktop.gui.state.columns.layout import Table
from khive_desktop.gui.state.contents import Contents
from khive_desktop.gui.state.filters import Filters
from khive_desktop.gui.state.renaming import filters_after, key_after, table_after
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.two_kinds import Ties
from khive_desktop.model.records import View

_QUIET_SECONDS = 1.0


def _with_replaced(replacements: Mapping[ColumnFilter, ColumnFilter], filters: Filters) -> Filters:
    return filters.changed(columns=[replacements.get(each, each) for each in filters.columns])


class SavedViews:
    """While `is_unsettled()`, positions are on their way and are not saved."""

    #: Another view is open, by the user's choice or by Back and Forward.
    switched = Signal()

    def __init__(self, session: Session) -> None:
        self.is_unsettled: Callable[[], bool] = lambda: False
        self._session = session
        self._view = session.view
        self._unsaved = False
        self._timer: asyncio.TimerHandle | None = None
        self._switching = asyncio.Lock()
        # A view that the trail still holds is opened again as that same object, or Back would lead to a stale twin.
        self._left: WeakValueDictionary[int, Contents] = WeakValueDictionary()

    @property
    def current(self) -> int:
        """The open view's seq."""
        return self._view.contents.seq

    @property
    def named(self) -> View | None:
        return self._named(self.current)

    async def load(self) -> None:
        self._view.enter(await self._contents_of(await views.last_open(self._session)))
        await self._follow_renames()
        self._follow_store()
        self._view.leaving.connect(self._leave)
        self._view.entered.connect(self._entered)
        self._view.state_changed.connect(self._touched)
        self._session.changed.connect(self._follow_store)
        self._session.changed.connect(self._follow_erasures)
        self._session.changed.connect(self._follow_new_renames)

    async def open(self, seq: int, show: Callable[[], object] = lambda: None) -> None:
        """Opening the view that is open returns to it as it is saved. What `show` opens is part of the same stop."""
        async with self._switching:
            if seq != self.current or self._view.contents.is_locked:
                contents = await self._contents_of(seq)
                with self._view.trail.one_step():
                    self._view.enter(contents)
                    show()
                return
            if seq != OVERVIEW:
                self._view.revert_filters()
                self._view.go_home()
                self._follow_merges()
            show()

    async def save_as(self, name: str, *, from_table: bool = False) -> None:
        """What was narrowed down from the overview moves to the new view, and the overview is whole again.

        A view of the table is its filters, so records that pass them later join it, on the map too.
        """
        made = await views.create(self._session, name)
        view = self._view
        with view.trail.one_step():
            if not (from_table and view.shows_everything):
                view.fix_members()
            contents = Contents(made.seq, view.state())
            contents.table = replace(view.table, is_home=from_table)
            if self.current == OVERVIEW:
                view.set_filters(Filters())
                view.set_table(Table())
                view.show_everything()
            view.enter(contents)
        await self.save()

    async def save_projection(self, name: str, ties: Ties) -> None:
        """A new view, which opens."""
        contents = Contents((await views.create(self._session, name)).seq, None)
        contents.two_kinds = ties.kinds
        contents.colouring = "community"
        self._view.ties = ties
        self._view.enter(contents)
        await self._write(with_state=True)

    async def set_locked(self, named: View, locked: bool) -> None:
        if locked and named.seq == self.current:
            await self._write(with_state=True)
        await views.set_locked(self._session, named, locked)

    def save(self) -> asyncio.Future[None]:
        """Takes the state as it is now; the write follows."""
        return self._write(with_state=self._unsaved and not self.is_unsettled())

    def save_now(self) -> asyncio.Future[None]:
        """Changed or not, as for a view that has just been filled."""
        return self._write(with_state=True)

    def _write(self, *, with_state: bool) -> asyncio.Future[None]:
        if self._timer:
            self._timer.cancel()
        self._unsaved = False
        state = None
        if with_state and not self._view.contents.is_locked:
            # A named view keeps its own members and filters while the user looks elsewhere.
            state = self._view.state(at_home=self.current != OVERVIEW)
        return views.keep_open_view(self._session, self.current, state)

    def _named(self, seq: int) -> View | None:
        return next((view for view in self._session.standing.views if view.seq == seq), None)

    async def _contents_of(self, seq: int) -> Contents:
        named = self._named(seq)
        is_locked = named is not None and named.locked
        left = self._left.get(seq)
        if left is None or left.is_locked or is_locked:
            contents = Contents(seq, await views.state_of(self._session, seq))
            await self._session.columns.load(contents.column_keys)
            if is_locked:
                contents.lock()
            return contents
        if named:
            left.revert_filters()
            left.go_home()
        else:
            left.dismiss_guests()
        return left

    def _leave(self) -> None:
        self._session.background.spawn(self.save())
        if not self._view.contents.is_locked:
            self._left[self.current] = self._view.contents

    def _entered(self) -> None:
        self._follow_store()
        self._session.background.again("renames", self._follow_renames)
        self.switched.emit()

    def _follow_store(self) -> None:
        """The open view may have been deleted, locked or unlocked: just now, or since the trail left it."""
        named = self.named
        contents = self._view.contents
        if named is None and self.current != OVERVIEW:
            self._session.background.spawn(self._replace(contents, OVERVIEW))
        elif named and named.locked:
            contents.lock()
        elif contents.is_locked:
            self._session.background.spawn(self._replace(contents, self.current))
        self._follow_merges()

    def _follow_new_renames(self) -> None:
        if views.has_just_renamed(self._session):
            self._session.background.again("renames", self._follow_renames)

    async def _follow_renames(self) -> None:
        """A view that is not open catches up when it is next opened."""
        view, contents = self._view, self._view.contents
        renames, last_step = await views.renames_since(self._session, contents.followed_renames)
        if view.contents is not contents:
            return
        contents.followed_renames = last_step
        table = view.table
        for rename in renames:
            table = table_after(rename, table)
        view.set_table(table)
        if renames:
            view.rename_styles(partial(key_after, renames))
            view.rewrite_filters(partial(filters_after, renames))

    def _follow_erasures(self) -> None:
        if any(step.kind == "erasure" for step in self._session.steps):
            self._session.background.spawn(self._blank_filters())

    async def _blank_filters(self) -> None:
        """As the store has done, or the next save would bring an erased value back."""
        for contents in [self._view.contents, *self._left.values()]:
            held = [each for filters in contents.all_filters for each in filters.columns]
            saved = await views.without_erased(self._session, [each.to_json() for each in held])
            blanked = dict(zip(held, map(ColumnFilter.from_json, saved), strict=True))
            rewrite = self._view.rewrite_filters if contents is self._view.contents else contents.rewrite_filters
            rewrite(partial(_with_replaced, blanked))
        await self.save()

    async def _replace(self, outdated: Contents, seq: int) -> None:
        """The user did not go anywhere, so this is no stop on the trail."""
        contents = await self._contents_of(seq)
        if self._view.contents is outdated:
            self._view.enter(contents)

    def _follow_merges(self) -> None:
        """A survivor that was not in the view takes the place of a member that was merged into it, once."""
        contents = self._view.contents
        departed = contents.arrangement.departed
        members = set(departed.seq[departed.placed & ~departed.has(LEFT_OUT)].tolist())
        contents.followed_merges &= members
        gone = sorted(members - contents.followed_merges)
        if gone and not self._view.shows_everything:
            self._session.background.latest(self, self._admit_survivors(gone))

    async def _admit_survivors(self, gone: list[int]) -> None:
        view = self._view
        arrangement = view.arrangement
        survivors = await views.survivors_of(self._session, gone)
        if view.arrangement is not arrangement:
            return
        view.contents.followed_merges |= set(gone)
        place_of = dict(zip(arrangement.departed.seq.tolist(), arrangement.departed.xy.tolist(), strict=True))
        for seq, survivor in survivors.items():
            if seq in place_of and (view.nodes_named([survivor]) & view.places.has(LEFT_OUT)).any():
                x, y = place_of[seq]
                view.place(survivor, (x, y))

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
