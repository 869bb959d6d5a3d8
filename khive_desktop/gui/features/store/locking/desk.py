"""What was on the desk when a store was closed: where the user was, and what they had typed and not saved."""

from typing import Literal

from pydantic import BaseModel, Field


class Typed(BaseModel):
    """The text of one field. `within` is the title of its tab, dialog, page or record, and `field` its own."""

    home: Literal["tab", "dialog", "page", "record", "elsewhere"]
    within: str
    field: str
    text: str
    #: The seq of the record, or of the page's entity.
    seq: int | None = None
    note_id: str = ""


class OpenDialog(BaseModel):
    """`command` opens it again. `choices` are its drop-down lists, by name."""

    command: str
    heading: str
    choices: dict[str, str]


class Desk(BaseModel):
    tab: str = ""
    selection: list[int] = Field(default_factory=list)
    page: tuple[int, str] | None = None
    dialog: OpenDialog | None = None
    typed: list[Typed] = Field(default_factory=list)

    @property
    def has_refused(self) -> bool:
        """Whether any of it should have saved itself."""
        return any(each.home in ("page", "record", "elsewhere") for each in self.typed)
