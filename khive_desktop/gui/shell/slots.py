"""Where features meet: what one asks of whichever can do it, and what one offers to whichever shows it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QPoint, Signal
from PySide6.QtWidgets import QMenu, QWidget

from khive_desktop.gui.kit.sections import RecordSection
from khive_desktop.model.graph import Seqs
from khive_desktop.model.substrate import Substrate


class Requests(QObject):
    """What needs no argument is a command instead. Seqs go as objects, since Qt's integers are too short."""

    #: A seq, to be seen on the map. That opens beside the place where the user is.
    show_record = Signal(object)
    #: A seq, to be seen in a place that is in sight if one can show it.
    follow_record = Signal(object)
    #: A seq, to be brought into sight if the map is shown. Neither the keyboard nor the selection moves.
    bring_into_sight = Signal(object)
    #: A seq or None, to be marked on the map as if it were pointed at.
    point_at = Signal(object)
    #: The seqs that the map is to show alone, laid out afresh.
    show_only = Signal(object)
    #: A set of pairs of seqs, which the map is to join by dashed arrows.
    suggest_edges = Signal(object)
    #: By seq, the positions that a file has given. The map is to keep them.
    keep_positions = Signal(object)
    #: A place on the map, or None.
    create_entity = Signal(object)
    #: The two seqs, and where on the screen to offer the relations.
    link_records = Signal(object, object, QPoint)
    #: A `PdfPlace`, to be read beside what is in sight.
    open_pdf = Signal(object)
    #: Markdown, to be put in the page that is being written, as if the user had pasted it there.
    quote_in_page = Signal(str)
    #: The seq of a placeholder whose name several entities have.
    ask_about_link = Signal(object)
    #: A column's key, and where on the screen to open its facet.
    filter_by_column = Signal(str, QPoint)
    #: A list of paths.
    import_files = Signal(object)
    #: The path of a JSON Canvas.
    import_canvas = Signal(object)
    #: The path of a folder of Markdown, or of a library.
    watch_folder = Signal(object)
    #: A `FirstStep` that was not known at the start.
    offer_first_step = Signal(object)
    #: A record, and the id of a step that changed it.
    show_step = Signal(object, object)
    #: The title of a page of Preferences.
    show_preferences = Signal(str)
    #: The record that the inspector has turned to, or has read again.
    inspected = Signal(object)


class InspectorSection(NamedTuple):
    """It goes `before` or `after` one of the inspector's own."""

    widget: QWidget
    before: str = "history"
    after: str = ""


class FirstStep(NamedTuple):
    """A way to fill an empty store. It `replaces` the one with that title."""

    title: str
    explanation: str
    icon: str
    act: Callable[[], object]
    replaces: str = ""


class RowsMeant(NamedTuple):
    """The rows that the table lists, and those of them that are selected, in its order. Columns go by their keys."""

    substrate: Substrate
    listed: Seqs
    selected: Seqs
    #: That of the current cell, or the one whose heading or facet offered the command.
    column: str
    columns: tuple[str, ...]

    @property
    def is_selection(self) -> bool:
        return bool(len(self.selected))

    @property
    def seqs(self) -> Seqs:
        return self.selected if self.is_selection else self.listed


@dataclass
class Offers:
    """Features add to these as they are made, and read them once they `start`."""

    inspector_sections: list[InspectorSection] = field(default_factory=list)
    #: Each makes a section to stand beside the open page.
    page_sections: list[Callable[[], RecordSection]] = field(default_factory=list)
    first_steps: list[FirstStep] = field(default_factory=list)
    #: Each gives the seq of the record at a point of a widget, if that widget is its own.
    record_finders: list[Callable[[QWidget, QPoint], int | None]] = field(default_factory=list)
    #: It gives None unless the table is in sight.
    rows_meant: Callable[[], RowsMeant | None] = lambda: None
    #: What it gives makes the map's `LOOKS` of the graph's nodes, by column, on any thread.
    map_looks: Callable[[], Callable[[], dict[str, list[Any]]]] = lambda: dict
    #: The ids of the commands that a column's heading and facet offer, when they are enabled.
    column_commands: list[str] = field(default_factory=list)
    #: Adds those commands to a menu, for the column with this key.
    add_column_commands: Callable[[QMenu, str], None] = lambda _menu, _key: None
