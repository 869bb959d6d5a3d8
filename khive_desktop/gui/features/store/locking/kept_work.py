"""What is kept when a store closes: where the user was, and what they had typed and not saved.

Earlier versions have left this shape on the disk, and `store/erasing/kept_typing.py` edits it there.
"""

from pydantic import BaseModel, Field

from khive_desktop.gui.kit.drafts import Draft
from khive_desktop.gui.state.page_position import Bookmark


class OpenDialog(BaseModel):
    """`command` opens it again. `choices` are its drop-down lists, by name."""

    command: str
    heading: str
    choices: dict[str, str]


class KeptWork(BaseModel):
    #: The title of the tab that had the keyboard.
    tab: str = ""
    #: Of all that were in sight, from left to right.
    tabs: list[str] = Field(default_factory=list)
    selection: list[int] = Field(default_factory=list)
    page: Bookmark | None = None
    dialog: OpenDialog | None = None
    typed: list[Draft] = Field(default_factory=list)

    @property
    def has_refused(self) -> bool:
        """Whether any of it should have saved itself."""
        return any(draft.home not in ("tab", "dialog") for draft in self.typed)
