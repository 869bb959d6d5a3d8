"""A page to turn to, and where in it."""

from dataclasses import dataclass

from khive_desktop.gui.state.page_position import Position


@dataclass
class Passage:
    """With no `seq`, a new page; with no `note_id`, the entity's first. It opens at one of the last three, if given."""

    seq: int | None = None
    note_id: str = ""
    position: Position | None = None
    anchor: str | None = None
    sought: str = ""

    def leads_to(self, seq: int | None, note_id: str) -> bool:
        return self.seq is not None and self.seq == seq and self.note_id in ("", note_id)
