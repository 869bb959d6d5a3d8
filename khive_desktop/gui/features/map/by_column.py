"""Answers the pane's requests for a column to colour, size, caption or date its nodes by."""

from khive_desktop.gui.features.map.column_dialog import ColumnDialog, Purpose, fields_for
from khive_desktop.gui.features.map.layouts import shown_dates
from khive_desktop.gui.features.map.pane import GraphPane
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput

# The map has its own colours for these, which its regions and shapes share.
_OWN_COLOURINGS = {keys.KIND: "kind", keys.COMMUNITY: "community", keys.TAGS: "tag", "folder": "folder"}


class ByColumn:
    def __init__(self, session: Session, pane: GraphPane) -> None:
        self._session = session
        self._pane = pane
        self._view = session.view
        pane.column_requested.connect(self._ask)
        pane.timeline_requested.connect(lambda: session.background.latest(self, self._open_timeline()))
        pane.time_layout_requested.connect(lambda: session.background.latest(self, self._lay_out_by_time()))

    def _ask(self, purpose: Purpose) -> None:
        view, contents = self._view, self._view.contents
        present, use = {
            "Colour": (contents.colouring or "", self._colour_by),
            "Size": (contents.sizing, view.size_by),
            "Caption": (contents.caption, view.caption_by),
            "Time": (contents.time_key, view.time_by),
        }[purpose]
        ColumnDialog(self._pane, self._session, purpose, present, use).open()

    def _colour_by(self, key: str) -> None:
        self._view.colour_by(_OWN_COLOURINGS.get(key, key))

    async def _open_timeline(self) -> None:
        """On the column of the axis, or else on the commonest date."""
        view, columns = self._view, self._session.columns
        if not view.contents.time_key:
            await columns.list_properties()
            axis = view.arrangement.axis
            view.time_by(axis.key if axis else fields_for(columns, "Time")[0].key)

    async def _lay_out_by_time(self) -> None:
        await self._open_timeline()
        key = self._view.contents.time_key
        await self._session.columns.load([key])
        if shown_dates(self._view) is None:
            raise InvalidInput(f"nothing that is shown has a date under “{self._session.columns.field(key).title}”")
        self._pane.arranger.lay_out("time")
